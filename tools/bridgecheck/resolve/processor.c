#include "resolve/processor.h"

#include <elf.h>
#include <sys/auxv.h>

#if defined(__x86_64__)
#include <cpuid.h>

#define HAS_ALL(word, bits) (((word) & (bits)) == (bits))

// The x86-64 psABI's level, from 1 to 4. The compiler's own tests know what the kernel enables.
static int x86_level(void) {
    unsigned ignored = 0, basic = 0, extended = 0;
    __get_cpuid(1, &ignored, &ignored, &basic, &ignored);
    __get_cpuid(0x80000001, &ignored, &ignored, &extended, &ignored);
    if (!HAS_ALL(basic,
                 bit_CMPXCHG16B | bit_POPCNT | bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2) ||
        !HAS_ALL(extended, bit_LAHF_LM))
        return 1;
    if (!HAS_ALL(basic, bit_F16C | bit_FMA | bit_MOVBE) || !HAS_ALL(extended, bit_LZCNT) ||
        !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2"))
        return 2;
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl")
               ? 4
               : 3;
}

// glibc gives "haswell" and "avx512_1" to Intel's processors only.
static const char *add_own_features(struct arena *arena, struct processor *processor) {
    int level = x86_level();
    for (int i = level; i > 1; i--)
        strings_add(arena, &processor->levels, arena_printf(arena, "x86-64-v%d", i));
    if (__builtin_cpu_is("intel") && level >= 3)
        processor->platform = "haswell";
    return __builtin_cpu_is("intel") && level == 4 ? "avx512_1" : NULL;
}
#else
static const char *add_own_features(struct arena *arena, struct processor *processor) {
    (void)arena;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const char *platform = (const char *)getauxval(AT_PLATFORM);
    processor->platform = platform ? platform : processor->platform;
#if defined(__aarch64__) && defined(HWCAP_ATOMICS)
    if (getauxval(AT_HWCAP) & HWCAP_ATOMICS)
        return "atomics";
#endif
    return NULL;
}
#endif

struct processor processor_describe(struct arena *arena, struct machine machine) {
    struct processor processor = {.platform = machine.number == EM_X86_64 ? "x86_64"
                                              : machine.number == EM_386
                                                  ? "i686"
                                                  : machine_describe(arena, machine)};
    const char *feature =
        machine_equal(machine, machine_own()) ? add_own_features(arena, &processor) : NULL;
    strings_add(arena, &processor.legacy_names, "tls");
    strings_add(arena, &processor.legacy_names, processor.platform);
    if (feature)
        strings_add(arena, &processor.legacy_names, feature);
    if (machine.number == EM_X86_64)
        strings_add(arena, &processor.legacy_names, "x86_64");
    return processor;
}
