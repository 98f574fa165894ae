/* The operands are small integers, whose sums are exact in any order, and a few that are not
 * finite. */
#include "serving/products.h"

#include "host/scalar.h"
#include "ixbridge.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef GUARD_SLACK
#define GUARD_SLACK 0 /* bytes between an operand and its guard page */
#endif

enum {
    GAP = 3 /* elements between two rows; they hold NaN, as does the one before the first row */
};

struct shape {
    int64_t rows, columns, depth;
};

struct matrix {
    ixb_tensor tensor;
    int64_t shape[3], strides[3];
    int64_t rows, width, pitch;
    char *pages;
    size_t mapped;
};

static float get(const struct matrix *matrix, int64_t row, int64_t column) {
    int64_t at = 1 + row * matrix->pitch + column;
    if (matrix->tensor.dtype.bits == 32)
        return ((float *)matrix->tensor.data)[at];
    uint16_t code = ((uint16_t *)matrix->tensor.data)[at];
    return matrix->tensor.dtype.code == IXB_TYPE_BFLOAT ? from_bf16(code) : from_f16(code);
}

static void put(const struct matrix *matrix, int64_t row, int64_t column, float value) {
    int64_t at = 1 + row * matrix->pitch + column;
    if (matrix->tensor.dtype.bits == 32)
        ((float *)matrix->tensor.data)[at] = value;
    else
        ((uint16_t *)matrix->tensor.data)[at] =
            matrix->tensor.dtype.code == IXB_TYPE_BFLOAT ? to_bf16(value) : to_f16(value);
}

/* The bytes end at a page that faults. The loops are tested as they ship, where ASan cannot see. */
static void *map_before_guard(struct matrix *matrix, size_t bytes) {
    bytes += GUARD_SLACK;
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
    matrix->mapped = usable + page;
    matrix->pages =
        mmap(NULL, matrix->mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (matrix->pages == MAP_FAILED || mprotect(matrix->pages + usable, page, PROT_NONE) != 0)
        abort();
    return matrix->pages + usable - bytes;
}

static void make(struct matrix *matrix, ixb_dtype type, int64_t rows, int64_t width, int64_t gap) {
    static uint32_t seed = 1;
    int64_t pitch = width + gap, count = 1 + rows * pitch - gap;
    *matrix = (struct matrix){.shape = {1, rows, width},
                              .strides = {rows * pitch, pitch, 1},
                              .rows = rows,
                              .width = width,
                              .pitch = pitch};
    matrix->tensor = (ixb_tensor){.data = map_before_guard(matrix, (size_t)count * type.bits / 8),
                                  .device = {IXB_DEVICE_CPU, 0},
                                  .ndim = 2,
                                  .dtype = type,
                                  .shape = matrix->shape + 1,
                                  .strides = matrix->strides + 1,
                                  .byte_offset = type.bits / 8};
    for (int64_t i = -1; i + 1 < count; i++) {
        seed = seed * 1664525 + 1013904223;
        put(matrix, 0, i, i < 0 || i % pitch >= width ? NAN : (float)(seed >> 29) - 4);
    }
}

static ixb_tensor with_rank(struct matrix *matrix, int rank) {
    ixb_tensor tensor = matrix->tensor;
    tensor.ndim = rank;
    tensor.shape = matrix->shape + 3 - rank;
    tensor.strides = matrix->strides + 3 - rank;
    return tensor;
}

static float rounded(float value, ixb_dtype type) {
    if (type.bits == 32)
        return value;
    return type.code == IXB_TYPE_BFLOAT ? from_bf16(to_bf16(value)) : from_f16(to_f16(value));
}

struct problem {
    struct matrix output, input, weight, bias;
    bool grouped; /* group_gemm with its rows reversed, or linear with a bias */
};

static ixb_status multiply(struct problem *problem) {
    if (!problem->grouped) {
        ixb_tensor bias = with_rank(&problem->bias, 1);
        return ixb_linear(&problem->output.tensor, &problem->input.tensor, &problem->weight.tensor,
                          &bias, NULL);
    }
    int64_t rows = problem->input.rows, one = 1;
    int32_t count = (int32_t)rows, order[rows];
    for (int32_t i = 0; i < count; i++)
        order[i] = count - 1 - i;
    ixb_tensor counts = {&count, {IXB_DEVICE_CPU, 0}, 1, {IXB_TYPE_INT, 32, 1}, &one, NULL, 0};
    ixb_tensor dst_src = {order, counts.device, 1, counts.dtype, &rows, NULL, 0};
    ixb_tensor weights = with_rank(&problem->weight, 3);
    return ixb_group_gemm(&problem->output.tensor, &problem->input.tensor, &weights, &counts,
                          &dst_src, NULL);
}

static bool is_right(const struct problem *problem) {
    const struct matrix *output = &problem->output;
    for (int64_t i = 0; i < output->rows; i++) {
        int64_t row = problem->grouped ? output->rows - 1 - i : i;
        for (int64_t j = 0; j < output->width; j++) {
            float sum = problem->grouped ? 0 : get(&problem->bias, 0, j);
            for (int64_t k = 0; k < problem->input.width; k++)
                sum += get(&problem->input, i, k) * get(&problem->weight, j, k);
            float got = get(output, row, j);
            if (isnan(sum) ? !isnan(got) : got != rounded(sum, output->tensor.dtype))
                return false;
        }
        if (!isnan(get(output, i, -1)))
            return false;
    }
    return true;
}

/* At both ends of a row, where a loop that reads too much would meet them with its padding. */
static void add_special_values(const struct problem *problem) {
    const struct matrix *input = &problem->input, *weight = &problem->weight;
    put(input, 0, input->width - 1, INFINITY);
    put(input, input->rows - 1, 0, input->rows > 2 ? NAN : 0);
    put(weight, 0, weight->width - 1, -INFINITY);
    put(weight, weight->rows / 2, 0, INFINITY);
    put(weight, weight->rows - 1, weight->width / 2, weight->rows > 2 ? NAN : 1);
}

static int count_wrong(ixb_dtype type, struct shape shape, bool grouped, bool special) {
    struct problem problem = {.grouped = grouped};
    make(&problem.output, type, shape.rows, shape.columns, GAP);
    make(&problem.input, type, shape.rows, shape.depth, GAP);
    make(&problem.weight, type, shape.columns, shape.depth, grouped ? 0 : GAP);
    make(&problem.bias, type, 1, shape.columns, 0);
    if (special)
        add_special_values(&problem);
    bool ran = multiply(&problem) == IXB_OK;
    bool right = ran && is_right(&problem);
    if (!right)
        printf("%s, type %d of %d bits, %d x %d x %d%s: %s\n", grouped ? "group_gemm" : "linear",
               type.code, type.bits, (int)shape.rows, (int)shape.depth, (int)shape.columns,
               special ? ", not finite" : "", ran ? "wrong" : ixb_last_error());
    munmap(problem.output.pages, problem.output.mapped);
    munmap(problem.input.pages, problem.input.mapped);
    munmap(problem.weight.pages, problem.weight.mapped);
    munmap(problem.bias.pages, problem.bias.mapped);
    return right ? 0 : 1;
}

static int count_wrong_forms(struct shape shape) {
    static const ixb_dtype types[] = {
        {IXB_TYPE_FLOAT, 32, 1}, {IXB_TYPE_FLOAT, 16, 1}, {IXB_TYPE_BFLOAT, 16, 1}};
    int wrong = 0;
    for (int i = 0; i < 3; i++)
        wrong += count_wrong(types[i], shape, false, false) +
                 count_wrong(types[i], shape, false, true) +
                 count_wrong(types[i], shape, true, false);
    return wrong;
}

int count_wrong_products(void) {
    /* Past a strip of weights, a block of inputs, a part of the depth, and BLAS's limit and panel.
     */
    static const struct shape large[] = {
        {3, 131, 33}, {67, 66, 9}, {13, 5, 6151}, {1, 3, 12301}, {130, 515, 2}};
    int wrong = 0;
    for (int64_t depth = 1; depth <= 70; depth++)
        wrong += count_wrong_forms((struct shape){1 + depth % 15, 1 + depth % 11, depth});
    for (size_t i = 0; i < sizeof large / sizeof *large; i++)
        wrong += count_wrong_forms(large[i]);
    return wrong;
}
