#include "resolve/processor.h"

#include <elf.h>
#include <sys/auxv.h>

#if defined(__x86_64__)
#include <cpuid.h>

#define HAS_ALL(word, bits) (((word) & (bits)) == (bits))

enum {
    SAVES_AVX = 0x06,
    SAVES_AVX512 = 0xe6
}; // bits of XCR0

// The psABI's level, from 1 to 4. __builtin_cpu_supports would ask at every start of the program,
// and cpuid is slow in a virtual machine.
static int x86_level(void) {
    unsigned ignored = 0, basic = 0, extended = 0, structured = 0, saved = 0;
    __get_cpuid(1, &ignored, &ignored, &basic, &ignored);
    __get_cpuid(0x80000001, &ignored, &ignored, &extended, &ignored);
    __get_cpuid_count(7, 0, &ignored, &structured, &ignored, &ignored);
    if (basic & bit_OSXSAVE)
        __asm__ volatile("xgetbv" : "=a"(saved), "=d"(ignored) : "c"(0));
    if (!HAS_ALL(basic,
                 bit_CMPXCHG16B | bit_POPCNT | bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2) ||
        !HAS_ALL(extended, bit_LAHF_LM))
        return 1;
    if (!HAS_ALL(basic, bit_AVX | bit_F16C | bit_FMA | bit_MOVBE) ||
        !HAS_ALL(extended, bit_LZCNT) || !HAS_ALL(structured, bit_AVX2 | bit_BMI | bit_BMI2) ||
        !HAS_ALL(saved, SAVES_AVX))
        return 2;
    unsigned avx512 = bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
    return HAS_ALL(structured, avx512) && HAS_ALL(saved, SAVES_AVX512) ? 4 : 3;
}

// glibc gives "haswell" and "avx512_1" to Intel's processors only.
static const char *add_own_features(struct arena *arena, struct processor *processor) {
    unsigned vendor = 0;
    int level = processor->x86_level = x86_level();
    for (int i = level; i > 1; i--)
        strings_add(arena, &processor->levels, arena_printf(arena, "x86-64-v%d", i));
    __get_cpuid_max(0, &vendor);
    if (vendor == signature_INTEL_ebx && level >= 3)
        processor->platform = "haswell";
    return vendor == signature_INTEL_ebx && level == 4 ? "avx512_1" : NULL;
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
