/* Each instruction set that this CPU has, against libm and the definitions of the formats. */
#include "host/vector.h"
#include "support/unit.h"

#include <float.h>
#include <math.h>

struct instruction_set {
    const struct vector_maps *maps;
    const struct vector_sums *sums;
};

enum {
    CODES = 1 << 15 /* all positive 16-bit values */
};

static double defined_value(int code, enum element_type type) {
    int fraction_bits = type == ELEMENT_F16 ? 10 : 7;
    int bias = type == ELEMENT_F16 ? 15 : 127;
    int exponent = code >> fraction_bits;
    int fraction = code & ((1 << fraction_bits) - 1);
    if (exponent == 0)
        return ldexp(fraction, 1 - bias - fraction_bits);
    return ldexp(fraction + (1 << fraction_bits), exponent - bias - fraction_bits);
}

static void check_rounding(const struct vector_maps *maps, enum element_type type, int infinity) {
    for (int code = 0; code < infinity; code++) {
        float middle = (float)((defined_value(code, type) + defined_value(code + 1, type)) / 2);
        float near[] = {nextafterf(middle, 0), middle, nextafterf(middle, INFINITY), -middle};
        /* The processor converts whole registers, and plain C the last few. */
        float values[19];
        uint16_t got[19];
        for (int i = 0; i < 19; i++)
            values[i] = near[(i + code / 2) % 4];
        maps->narrow(got, values, type, 19);
        int even = code + code % 2;
        uint16_t wanted[] = {code, even, code + 1, even | CODES};
        for (int i = 0; i < 19; i++)
            assert_int_equal(got[i], wanted[(i + code / 2) % 4]);
    }
    uint16_t largest = 0;
    maps->narrow(&largest, &(float){FLT_MAX}, type, 1);
    assert_int_equal(largest, infinity);
}

static void conversions_are_exact(void **state) {
    const struct vector_maps *maps = ((const struct instruction_set *)*state)->maps;
    static uint16_t codes[2 * CODES], back[2 * CODES];
    static float values[2 * CODES];
    for (int code = 0; code < 2 * CODES; code++)
        codes[code] = (uint16_t)code;
    for (enum element_type type = ELEMENT_F16; type <= ELEMENT_BF16; type++) {
        int infinity = type == ELEMENT_F16 ? 0x7c00 : 0x7f80;
        maps->widen(values, codes, type, CODES + CODES);
        maps->narrow(back, values, type, CODES + CODES);
        for (int code = 0; code <= infinity; code++) {
            double wanted = code == infinity ? INFINITY : defined_value(code, type);
            assert_true(values[code] == wanted && values[CODES + code] == -wanted);
            assert_true(back[code] == code && back[CODES + code] == CODES + code);
        }
        for (int code = infinity + 1; code < CODES; code++)
            assert_true(isnan(values[code]) && back[code] > infinity);
        check_rounding(maps, type, infinity);
    }
}

static void exp_is_within_two_units(void **state) {
    const struct vector_maps *maps = ((const struct instruction_set *)*state)->maps;
    static float in[100000], out[100000];
    for (int i = 0; i < 100000; i++)
        in[i] = -87 + 0.00175F * (float)i;
    maps->exp_shifted(out, in, 0, 100000);
    for (int i = 0; i < 100000; i++)
        assert_true(fabs(out[i] / exp((double)in[i]) - 1) < 2 * FLT_EPSILON);
    maps->exp_shifted(out, (float[]){-INFINITY, -1e30F, 1e30F, NAN}, 0, 4);
    assert_true(out[0] == 0 && out[1] == 0 && isinf(out[2]) && isnan(out[3]));
}

/* Small integers, whose sums are exact in any order. */
static void sums_are_right_at_every_edge(void **state) {
    const struct vector_sums *sums = ((const struct instruction_set *)*state)->sums;
    enum {
        ROWS = 9,
        PITCH = 71
    };
    float a[ROWS][PITCH], b[ROWS][PITCH];
    for (int i = 0; i < ROWS * PITCH; i++) {
        a[i / PITCH][i % PITCH] = (float)(i * 7 % 13 - 6);
        b[i / PITCH][i % PITCH] = (float)(i * 5 % 11 - 5);
    }
    struct float_rows a_rows = {&a[0][0], ROWS, PITCH}, b_rows = {&b[0][0], ROWS, PITCH};
    for (int width = 1; width < PITCH; width++) {
        float products[ROWS][ROWS], mixed[PITCH] = {0};
        sums->dot_rows(&products[0][0], ROWS, a_rows, b_rows, width);
        sums->add_weighted(mixed, a[0], b_rows, width);
        for (int i = 0; i < ROWS * ROWS; i++)
            for (int k = 0; k < width; k++)
                products[i / ROWS][i % ROWS] -= a[i / ROWS][k] * b[i % ROWS][k];
        for (int i = 0; i < ROWS * width; i++)
            mixed[i % width] -= a[0][i / width] * b[i / width][i % width];
        for (int i = 0; i < ROWS * ROWS; i++)
            assert_true(products[i / ROWS][i % ROWS] == 0 && mixed[i % PITCH] == 0);
    }
}

static void recurrent_maps_are_right_at_every_edge(void **state) {
    const struct vector_maps *maps = ((const struct instruction_set *)*state)->maps;
    enum {
        MOST = 5,
        PITCH = 71
    };
    float given[MOST * PITCH];
    for (int i = 0; i < MOST * PITCH; i++)
        given[i] = (float)(i + 1);
    for (int count = 1; count <= MOST; count++) {
        for (int n = 1; n < PITCH; n++) {
            float rows[MOST][PITCH] = {{0}}, dense[MOST * PITCH] = {0};
            maps->deinterleave(&rows[0][0], PITCH, given, count, n);
            maps->interleave(dense, &rows[0][0], PITCH, count, n);
            maps->decay_and_add(dense, 0.5F, given, count, given, n);
            maps->add_products(rows[0], given, given, n);
            for (int i = 0; i < count * n; i++) {
                int at = i / count, column = i / n;
                float square = i % count == 0 ? given[at] * given[at] : 0;
                assert_true(rows[i % count][at] == given[i] + square);
                assert_true(dense[i] == given[i] / 2 + given[column] * given[i % n]);
            }
            assert_true(rows[0][n] == 0 && rows[count - 1][n] == 0);
            assert_true(dense[(ptrdiff_t)count * n] == 0);
        }
    }
}

static int run_set(const char *name, struct instruction_set set) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(conversions_are_exact, &set),
        cmocka_unit_test_prestate(exp_is_within_two_units, &set),
        cmocka_unit_test_prestate(sums_are_right_at_every_edge, &set),
        cmocka_unit_test_prestate(recurrent_maps_are_right_at_every_edge, &set),
    };
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

#define RUN_SET(set) run_set(#set, (struct instruction_set){&vector_maps_##set, &vector_sums_##set})

int main(void) {
    int failed = RUN_SET(baseline);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        failed += RUN_SET(avx2);
    if (__builtin_cpu_supports("avx512vl"))
        failed += RUN_SET(avx512);
#endif
    return failed;
}
