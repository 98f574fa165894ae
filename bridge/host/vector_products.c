/* Products that read 16-bit weights where they lie, so that memory carries half the bytes. */
#include "host/lanes.h"
#include "host/vector.h"

#ifdef HAVE_LANES
#include <string.h>

/* `form` and `rows` are constants at each call, so loops unroll and totals stay in registers. */
#define UNROLLED static inline __attribute__((always_inline))

enum form {
    FLOATS_BY_F16,
    FLOATS_BY_BF16,
    BF16_BY_BF16, /* two elements a lane */
};

enum {
    TILE_WEIGHTS = 4,
    /* Each input row takes a register, and one for each of its totals. The weights share one. */
    TILE_INPUTS = (REGISTERS - 1) / (TILE_WEIGHTS + 1),
    CACHED_INPUTS = 6 * 2048, /* input elements that the first-level cache is trusted to keep */
};

struct tile {
    const char *inputs;
    int64_t input_stride; /* in bytes */
    const uint16_t *weights[TILE_WEIGHTS];
    int64_t ahead; /* how far beyond the weights in use to prefetch, in elements */
};

UNROLLED int64_t input_size(enum form form) {
    return form == BF16_BY_BF16 ? sizeof(uint16_t) : sizeof(float);
}

UNROLLED lanes load_weights(enum form form, const uint16_t *in) {
    if (form == BF16_BY_BF16)
        return lanes_load(in);
    return form == FLOATS_BY_F16 ? lanes_from_f16(in) : lanes_from_bf16(in);
}

UNROLLED lanes add_product(enum form form, lanes total, lanes a, lanes b) {
    if (form != BF16_BY_BF16)
        return lanes_add_product(total, a, b);
#ifdef HAVE_VDPBF16PS
    /* gcc has no intrinsic for this before release 10, and Ubuntu 20.04 has 9. */
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));
#endif
    return total;
}

/* One register's worth of each row, from element k on. */
UNROLLED void add_step(enum form form, int rows, lanes totals[][TILE_WEIGHTS],
                       const struct tile *tile, int64_t k) {
    lanes inputs[TILE_INPUTS];
    for (int i = 0; i < rows; i++)
        inputs[i] = lanes_load(tile->inputs + i * tile->input_stride + k * input_size(form));
    for (int j = 0; j < TILE_WEIGHTS; j++) {
        lanes weights = load_weights(form, tile->weights[j] + k);
        __builtin_prefetch(tile->weights[j] + k + tile->ahead);
        for (int i = 0; i < rows; i++)
            totals[i][j] = add_product(form, totals[i][j], inputs[i], weights);
    }
}

UNROLLED void multiply_tile(enum form form, int rows, float *out, int64_t out_stride,
                            const struct tile *tile, int64_t whole, const struct tile *rest) {
    lanes totals[TILE_INPUTS][TILE_WEIGHTS];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < TILE_WEIGHTS; j++)
            totals[i][j] = (lanes){0};
    if (rest)
        add_step(form, rows, totals, rest, 0);
    for (int64_t k = 0; k < whole; k += (int64_t)sizeof(lanes) / input_size(form))
        add_step(form, rows, totals, tile, k);
    for (int i = 0; i < rows; i++)
        lanes_add_sums(out + i * out_stride, totals[i][0], totals[i][1], totals[i][2],
                       totals[i][3]);
}

UNROLLED void multiply_part(enum form form, int rows, float *out, int64_t out_stride,
                            const char *inputs, int64_t input_stride, struct any_rows weights,
                            int64_t width, int64_t ahead) {
    int64_t left_over = width % ((int64_t)sizeof(lanes) / input_size(form));
    int64_t whole = width - left_over;
    /* The rows' ends are copied. Both sides are padded with zeros, lest a zero meet an infinity. */
    lanes input_ends[TILE_INPUTS] = {{0}}, weight_ends[TILE_WEIGHTS] = {{0}};
    struct tile tile = {inputs, input_stride, {0}, ahead};
    struct tile rest = {(const char *)input_ends, sizeof(lanes), {0}, 0};
    for (int i = 0; left_over && i < rows; i++)
        memcpy(&input_ends[i], inputs + i * input_stride + whole * input_size(form),
               (size_t)(left_over * input_size(form)));
    for (int64_t first = 0; first < weights.count; first += TILE_WEIGHTS) {
        for (int j = 0; j < TILE_WEIGHTS; j++) {
            int64_t row = first + j < weights.count ? first + j : first;
            tile.weights[j] = (const uint16_t *)weights.data + row * weights.stride;
            rest.weights[j] = (const uint16_t *)&weight_ends[j];
            if (left_over)
                memcpy(&weight_ends[j], tile.weights[j] + whole,
                       (size_t)left_over * sizeof(uint16_t));
        }
        multiply_tile(form, rows, out + first, out_stride, &tile, whole, left_over ? &rest : NULL);
    }
}

/* A few input rows times all the weights, in parts so narrow that those rows stay in the cache. */
UNROLLED void multiply_rows(enum form form, int rows, float *out, int64_t out_stride,
                            const char *inputs, int64_t input_stride, struct any_rows weights,
                            int64_t width, int64_t ahead) {
    int64_t most = CACHED_INPUTS / rows;
    for (int64_t k = 0; k < width; k += most) {
        struct any_rows part = {(const uint16_t *)weights.data + k, weights.count, weights.stride};
        multiply_part(form, rows, out, out_stride, inputs + k * input_size(form), input_stride,
                      part, width - k < most ? width - k : most, ahead);
    }
}

/* Each size is one more copy of the loops, so there are few. Eight rows go as four and four, since
 * two keep the multipliers only half busy. */
static int rows_of_next_tile(int64_t left) {
    if (TILE_INPUTS > 4 && (left == 4 || left == 5 || left == 8))
        return 4;
    if (left >= TILE_INPUTS)
        return TILE_INPUTS;
    return left >= 2 ? 2 : 1;
}

UNROLLED void multiply(enum form form, float *out, int64_t out_stride, struct any_rows inputs,
                       struct any_rows weights, int64_t width) {
    int64_t stride = inputs.stride * input_size(form);
    for (int64_t row = 0, rows = 0; row < inputs.count; row += rows) {
        const char *from = (const char *)inputs.data + row * stride;
        float *to = out + row * out_stride;
        rows = rows_of_next_tile(inputs.count - row);
        /* Only the first rows find the weights outside the cache. They fetch a tile ahead. */
        int64_t ahead =
            row == 0 && weights.count > TILE_WEIGHTS ? TILE_WEIGHTS * weights.stride : 0;
        if (rows == TILE_INPUTS)
            multiply_rows(form, TILE_INPUTS, to, out_stride, from, stride, weights, width, ahead);
        else if (TILE_INPUTS > 4 && rows == 4)
            multiply_rows(form, 4, to, out_stride, from, stride, weights, width, ahead);
        else if (rows == 2)
            multiply_rows(form, 2, to, out_stride, from, stride, weights, width, ahead);
        else
            multiply_rows(form, 1, to, out_stride, from, stride, weights, width, ahead);
    }
}

#define DEFINE_PRODUCT(name, form)                                                                 \
    static void name(float *out, int64_t out_stride, struct any_rows inputs,                       \
                     struct any_rows weights, int64_t width) {                                     \
        multiply(form, out, out_stride, inputs, weights, width);                                   \
    }

DEFINE_PRODUCT(floats_by_f16, FLOATS_BY_F16)
DEFINE_PRODUCT(floats_by_bf16, FLOATS_BY_BF16)

const struct vector_products VECTOR_NAME(vector_products, VECTOR_SET) = {
    .f16 = {floats_by_f16, .takes_floats = true, .beats_blas = LANES == 16},
    .bf16 = {floats_by_bf16, .takes_floats = true, .beats_blas = LANES == 16},
};

#ifdef HAVE_VDPBF16PS
DEFINE_PRODUCT(bf16_by_bf16, BF16_BY_BF16)

const struct vector_products vector_products_avx512_bf16 = {
    .f16 = {floats_by_f16, .takes_floats = true, .beats_blas = true},
    .bf16 = {bf16_by_bf16, .takes_floats = false, .beats_blas = true},
};
#endif

#else
const struct vector_products VECTOR_NAME(vector_products, VECTOR_SET) = {
    .f16 = {.takes_floats = true},
    .bf16 = {.takes_floats = true},
};
#endif
