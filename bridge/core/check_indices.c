#include "core/check_indices.h"

#include <inttypes.h>
#include <stdlib.h>

static bool readable(const struct check *check, const struct view *view) {
    return check->status == IXB_OK && view->on_host && view->data;
}

static const char *name_of(const struct check *check, const struct view *view) {
    return check_operand(check, view)->name;
}

void check_index_range(struct check *check, const struct view *indices, int64_t least,
                       int64_t limit, const char *meaning) {
    if (!readable(check, indices))
        return;
    for (int64_t i = 0; i < indices->shape[0]; i++) {
        int64_t value = indices->type == ELEMENT_I64 ? ((const int64_t *)indices->data)[i]
                                                     : ((const int32_t *)indices->data)[i];
        if (value < least || value >= limit) {
            check_fail(check, IXB_OUT_OF_RANGE,
                       "%s[%" PRId64 "] is %" PRId64 ", outside 0 to %" PRId64 " (%s)",
                       name_of(check, indices), i, value, limit - 1, meaning);
            return;
        }
    }
}

void check_block_tables(struct check *check, const struct paged_attention_args *args) {
    if (!readable(check, &args->block_tables) || !readable(check, &args->context_lens))
        return;
    const int32_t *lengths = args->context_lens.data;
    for (int64_t seq = 0; seq < args->block_tables.shape[0]; seq++) {
        const int32_t *table = view_row(&args->block_tables, seq);
        for (int64_t i = 0; i * args->cache.block_size < lengths[seq]; i++)
            if (table[i] < 0 || table[i] >= args->cache.blocks) {
                check_fail(check, IXB_OUT_OF_RANGE,
                           "block_tables[%" PRId64 "][%" PRId64 "] is %d, outside 0 to %" PRId64
                           " (the blocks of key_cache)",
                           seq, i, table[i], args->cache.blocks - 1);
                return;
            }
    }
}

static void check_inverse(struct check *check, const struct view *order,
                          const struct view *inverse) {
    const int32_t *forth = order->data;
    const int32_t *back = inverse->data;
    for (int64_t i = 0; i < order->shape[0] && check->status == IXB_OK; i++)
        if (back[forth[i]] != i)
            check_fail(check, IXB_OUT_OF_RANGE,
                       "%s[%d] is %d, but must be %" PRId64 " to be the inverse of %s",
                       name_of(check, inverse), forth[i], back[forth[i]], i, name_of(check, order));
}

static void check_no_repeats(struct check *check, const struct view *order) {
    const int32_t *rows = order->data;
    bool *seen = calloc((size_t)order->shape[0], sizeof *seen);
    if (!seen) {
        check_fail(check, IXB_OUT_OF_MEMORY, "no memory to check %s", name_of(check, order));
        return;
    }
    for (int64_t i = 0; i < order->shape[0] && check->status == IXB_OK; i++) {
        if (seen[rows[i]])
            check_fail(check, IXB_OUT_OF_RANGE, "%s[%" PRId64 "] names row %d a second time",
                       name_of(check, order), i, rows[i]);
        seen[rows[i]] = true;
    }
    free(seen);
}

void check_permutation(struct check *check, const struct view *order, const struct view *inverse) {
    check_index_range(check, order, 0, order->shape[0], "the expanded rows");
    if (!readable(check, order))
        return;
    if (inverse && inverse->data)
        check_inverse(check, order, inverse);
    else
        check_no_repeats(check, order);
}

void check_counts(struct check *check, const struct view *counts, int64_t rows) {
    check_index_range(check, counts, 0, rows + 1, "the rows of input");
    if (!readable(check, counts))
        return;
    int64_t sum = 0;
    for (int64_t i = 0; i < counts->shape[0]; i++)
        sum += ((const int32_t *)counts->data)[i];
    if (sum != rows)
        check_fail(check, IXB_OUT_OF_RANGE,
                   "%s adds up to %" PRId64 ", but input has %" PRId64
                   " rows; pass counts, not offsets",
                   name_of(check, counts), sum, rows);
}
