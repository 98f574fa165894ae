#include "host/vector.h"

const struct vector_maps *vector_maps = &vector_maps_baseline;
const struct vector_sums *vector_sums = &vector_sums_baseline;

#ifdef __x86_64__
__attribute__((constructor)) static void choose_instruction_set(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512vl")) {
        vector_maps = &vector_maps_avx512;
        vector_sums = &vector_sums_avx512;
    } else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        vector_maps = &vector_maps_avx2;
        vector_sums = &vector_sums_avx2;
    }
}
#endif
