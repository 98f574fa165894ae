/* The products of every instruction set that this CPU has, and not only of its best. */
#include "host/vector.h"
#include "serving/products.h"
#include "support/unit.h"

#define USE_SET(set)                                                                               \
    (vector_maps = &vector_maps_##set, vector_sums = &vector_sums_##set,                           \
     vector_products = &vector_products_##set)

static void baseline(void **state) {
    (void)state;
    USE_SET(baseline);
    assert_int_equal(count_wrong_products(), 0);
}

#ifdef __x86_64__
static void avx2(void **state) {
    (void)state;
    if (!__builtin_cpu_supports("avx2"))
        skip();
    USE_SET(avx2);
    assert_int_equal(count_wrong_products(), 0);
}

static void avx512(void **state) {
    (void)state;
    if (!__builtin_cpu_supports("avx512vl"))
        skip();
    USE_SET(avx512);
    assert_int_equal(count_wrong_products(), 0);
}
#endif

#ifdef IXB_HAVE_AVX512_BF16
static void avx512_bf16(void **state) {
    (void)state;
    if (!__builtin_cpu_supports("avx512bf16"))
        skip();
    USE_SET(avx512);
    vector_products = &vector_products_avx512_bf16;
    assert_int_equal(count_wrong_products(), 0);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(baseline),
#ifdef __x86_64__
        cmocka_unit_test(avx2),
        cmocka_unit_test(avx512),
#endif
#ifdef IXB_HAVE_AVX512_BF16
        cmocka_unit_test(avx512_bf16),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
