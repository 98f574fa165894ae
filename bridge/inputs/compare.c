#include "inputs/compare.h"

#include "common/text.h"

#include <inttypes.h>

static const char *element_label(struct arena *arena, const struct operand *operand,
                                 int64_t element) {
    const char *indices = "";
    for (int axis = operand->rank - 1; axis >= 0; axis--) {
        indices = arena_printf(arena, "%s%" PRId64 "%s", axis ? ", " : "",
                               element % operand->shape[axis], indices);
        element /= operand->shape[axis];
    }
    return arena_printf(arena, "%s[%s]", operand->name, indices);
}

// `end` if they are the same from `start` to there.
static size_t first_difference(const char *a, const char *b, size_t start, size_t end) {
    if (memcmp(a + start, b + start, end - start) == 0)
        return end;
    while (a[start] == b[start])
        start++;
    return start;
}

static size_t row_start(const struct operand *operand, int64_t row) {
    return operand->offset + (size_t)(row * operand->strides[0] * element_size(operand->type));
}

static size_t row_end(const struct operand *operand, int64_t row) {
    return row_start(operand, row) + (size_t)(operand->row_size * element_size(operand->type));
}

static const char *compare_guards(struct arena *arena, const struct operand *operand,
                                  const char *after) {
    size_t at = first_difference(operand->before, after, 0, operand->offset);
    if (at < operand->offset)
        return arena_printf(arena, "guard: it wrote %zu bytes before the start of %s",
                            operand->offset - at, operand->name);
    for (int64_t row = 0; row < operand->shape[0]; row++) {
        bool is_last = row + 1 == operand->shape[0];
        size_t start = row_end(operand, row);
        size_t end = is_last ? operand->bytes : row_start(operand, row + 1);
        at = first_difference(operand->before, after, start, end);
        if (at < end)
            return arena_printf(
                arena, "guard: it wrote at byte %zu past the end of %s%s", at - start + 1,
                is_last ? "" : arena_printf(arena, "row %" PRId64 " of ", row), operand->name);
    }
    return NULL;
}

static const char *compare_input(struct arena *arena, const struct operand *operand,
                                 const char *after) {
    for (int64_t row = 0; row < operand->shape[0]; row++) {
        size_t start = row_start(operand, row);
        size_t at = first_difference(operand->before, after, start, row_end(operand, row));
        if (at == row_end(operand, row))
            continue;
        int64_t element =
            row * operand->row_size + (int64_t)(at - start) / element_size(operand->type);
        return arena_printf(arena, "changed-input: %s became %.7g, from %.7g",
                            element_label(arena, operand, element),
                            operand_get(operand, after, element),
                            operand_get(operand, operand->before, element));
    }
    return NULL;
}

static double wanted_root_mean_square(const struct operand *operand) {
    double sum = 0;
    for (int64_t row = 0; row < operand->shape[0]; row++) {
        const char *wanted = operand->wanted + row_start(operand, row);
        for (int64_t i = 0; i < operand->row_size; i++) {
            double value = element_value(wanted, operand->type, i);
            sum += value * value;
        }
    }
    return sqrt(sum / (double)(operand->shape[0] * operand->row_size));
}

static const char *compare_values(struct arena *arena, const struct operand *operand,
                                  const char *after, double tolerance) {
    double scale = tolerance > 0 ? wanted_root_mean_square(operand) : 0;
    // No input gives NaN. Where the reference has one, name that element rather than the first.
    scale = isfinite(scale) ? scale : 0;
    for (int64_t row = 0; row < operand->shape[0]; row++) {
        size_t start = row_start(operand, row);
        for (int64_t i = 0; i < operand->row_size; i++) {
            double got = element_value(after + start, operand->type, i);
            double wanted = element_value(operand->wanted + start, operand->type, i);
            double allowed = tolerance * (fabs(wanted) + scale);
            if (!(fabs(got - wanted) <= allowed))
                return arena_printf(arena, "values: %s is %.7g, not %.7g within %.2g",
                                    element_label(arena, operand, row * operand->row_size + i), got,
                                    wanted, allowed);
        }
    }
    return NULL;
}

const char *operand_compare(struct arena *arena, const struct operand *operand, const char *after,
                            double tolerance) {
    const char *fault = compare_guards(arena, operand, after);
    if (fault)
        return fault;
    if (operand->use == USE_READ)
        return compare_input(arena, operand, after);
    return compare_values(arena, operand, after, operand->type < ELEMENT_I32 ? tolerance : 0);
}

const char *problem_compare(struct problem *problem, operand_reader *read, void *context) {
    const char *first = NULL;
    FOR_EACH_OPERAND(each, problem) {
        const char *fault = NULL;
        const char *after = read(context, each, &fault);
        if (!after)
            return arena_printf(&problem->arena, "error: %s", fault);
        fault = operand_compare(&problem->arena, each, after,
                                problem->slack * type_tolerance(problem->type));
        // Report a stray write in preference to wrong values, since it may be their cause.
        if (fault &&
            (!first || (string_starts(first, "values") && !string_starts(fault, "values"))))
            first = fault;
    }
    return first;
}

bool problem_is_untouched(struct problem *problem, operand_reader *read, void *context) {
    FOR_EACH_OPERAND(each, problem) {
        const char *fault = NULL;
        const char *after = read(context, each, &fault);
        if (!after || memcmp(after, each->before, each->bytes) != 0)
            return false;
    }
    return true;
}

ixb_status card_fault_status(const char *message) {
    if (strstr(message, "out of memory"))
        return IXB_OUT_OF_MEMORY;
    static const char *const signs[] = {"ALLOC_FAILED", "busy or unavailable",
                                        "no CUDA-capable device"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(message, signs[i]))
            return IXB_UNSUPPORTED;
    return IXB_OK;
}
