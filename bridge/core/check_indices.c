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

void check_block_tables(struct check *check, const struct view *tables,
                        const struct view *context_lens, const struct kv_cache *cache) {
    if (!readable(check, tables) || !readable(check, context_lens))
        return;
    const int32_t *lengths = context_lens->data;
    for (int64_t seq = 0; seq < tables->shape[0]; seq++) {
        const int32_t *table = view_row(tables, seq);
        for (int64_t i = 0; i * cache->block_size < lengths[seq]; i++)
            if (table[i] < 0 || table[i] >= cache->blocks) {
                check_fail(check, IXB_OUT_OF_RANGE,
                           "block_tables[%" PRId64 "][%" PRId64 "] is %d, outside 0 to %" PRId64
                           " (the blocks of key_cache)",
                           seq, i, table[i], cache->blocks - 1);
                return;
            }
    }
}

void check_starts(struct check *check, const struct view *starts, int64_t tokens) {
    if (!readable(check, starts))
        return;
    const int32_t *start = starts->data;
    int64_t last = starts->shape[0] - 1;
    if (start[0] != 0 || start[last] != tokens)
        check_fail(check, IXB_OUT_OF_RANGE,
                   "starts runs from %d to %d, but must run from 0 to %" PRId64
                   " (the tokens); pass offsets, not lengths",
                   start[0], start[last], tokens);
    for (int64_t i = 1; i <= last && check->status == IXB_OK; i++)
        if (start[i] < start[i - 1])
            check_fail(check, IXB_OUT_OF_RANGE, "starts[%" PRId64 "] is %d, below the %d before it",
                       i, start[i], start[i - 1]);
}

void check_query_lengths(struct check *check, const struct prefill_attention_args *args,
                         int64_t max_query_len) {
    if (!readable(check, &args->context_lens))
        return;
    const int32_t *starts = args->starts.data;
    const int32_t *lengths = args->context_lens.data;
    for (int64_t seq = 0; seq < args->context_lens.shape[0] && check->status == IXB_OK; seq++) {
        int32_t tokens = starts[seq + 1] - starts[seq];
        if (tokens > max_query_len)
            check_fail(check, IXB_OUT_OF_RANGE,
                       "starts gives sequence %" PRId64 " %d tokens, but max_query_len is %" PRId64,
                       seq, tokens, max_query_len);
        else if (tokens > lengths[seq])
            check_fail(check, IXB_OUT_OF_RANGE,
                       "context_lens[%" PRId64
                       "] is %d, but must count the sequence's %d new tokens too",
                       seq, lengths[seq], tokens);
    }
}

void check_slots(struct check *check, const struct sequences *sequences, int64_t rows) {
    check_index_range(check, &sequences->slots, INT64_MIN, rows, "the rows of state");
    if (!readable(check, &sequences->slots))
        return;
    const int32_t *starts = sequences->starts.data;
    const int32_t *slots = sequences->slots.data;
    bool *taken = calloc((size_t)rows, sizeof *taken);
    if (!taken) {
        check_fail(check, IXB_OUT_OF_MEMORY, "no memory to check slots");
        return;
    }
    for (int64_t seq = 0; seq < sequences->slots.shape[0] && check->status == IXB_OK; seq++) {
        if (slots[seq] < 0 || starts[seq] == starts[seq + 1])
            continue;
        if (taken[slots[seq]])
            check_fail(check, IXB_OUT_OF_RANGE,
                       "slots[%" PRId64
                       "] names row %d a second time; give each sequence a row of its own",
                       seq, slots[seq]);
        taken[slots[seq]] = true;
    }
    free(taken);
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
