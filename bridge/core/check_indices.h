/* Checks of index values. Each does nothing for device memory, which cannot be read without
 * waiting for the stream. */
#ifndef IXB_CHECK_INDICES_H
#define IXB_CHECK_INDICES_H

#include "core/check.h"

/* Every entry is at least `least` and below `limit`, which `meaning` describes. */
void check_index_range(struct check *check, const struct view *indices, int64_t least,
                       int64_t limit, const char *meaning);

/* The blocks that each context reaches exist. Entries past a context's end may hold anything. */
void check_block_tables(struct check *check, const struct view *tables,
                        const struct view *context_lens, const struct kv_cache *cache);

/* They rise from 0 to `tokens`. */
void check_starts(struct check *check, const struct view *starts, int64_t tokens);

/* No sequence has more tokens than max_query_len, or than its context. */
void check_query_lengths(struct check *check, const struct prefill_attention_args *args,
                         int64_t max_query_len);

/* Each slot is below `rows`, and no two sequences that have tokens share one. */
void check_slots(struct check *check, const struct sequences *sequences, int64_t rows);

/* Each row number appears once. `inverse` may have been left out. */
void check_permutation(struct check *check, const struct view *order, const struct view *inverse);

/* The counts are not negative, and add up to `rows`. */
void check_counts(struct check *check, const struct view *counts, int64_t rows);

#endif
