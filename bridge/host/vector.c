#include "host/vector.h"

const struct vector_maps *vector_maps = &vector_maps_baseline;
const struct vector_sums *vector_sums = &vector_sums_baseline;
const struct vector_products *vector_products = &vector_products_baseline;

#ifdef __x86_64__
#include <cpuid.h>

/* gcc 7's __builtin_cpu_supports knows neither F16C nor AVX-512 BF16. */
struct cpuid {
    unsigned eax, ebx, ecx, edx;
};

static struct cpuid ask_cpu(unsigned leaf, unsigned subleaf) {
    struct cpuid answer = {0};
    __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
    return answer;
}

static const struct vector_products *best_avx512_products(void) {
#ifdef IXB_HAVE_AVX512_BF16
    const unsigned bf16_bit = 1U << 5;
    if (ask_cpu(7, 0).eax >= 1 && (ask_cpu(7, 1).eax & bf16_bit))
        return &vector_products_avx512_bf16;
#endif
    return &vector_products_avx512;
}

__attribute__((constructor)) static void choose_instruction_set(void) {
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !(ask_cpu(1, 0).ecx & bit_F16C))
        return;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl")) {
        vector_maps = &vector_maps_avx512;
        vector_sums = &vector_sums_avx512;
        vector_products = best_avx512_products();
    } else {
        vector_maps = &vector_maps_avx2;
        vector_sums = &vector_sums_avx2;
        vector_products = &vector_products_avx2;
    }
}
#endif
