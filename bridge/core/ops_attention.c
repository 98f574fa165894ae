/* The entry points around attention: rotary embedding, the KV cache's writer and its readers. */
#include "core/check_indices.h"

#include <inttypes.h>

/* The bytes of one key that the rank-5 layout keeps together. */
enum {
    KEY_GROUP_BYTES = 16
};

static void take_heads(struct check *check, struct view *view, const char *name,
                       const ixb_tensor *tensor, unsigned use) {
    const struct rotary_embedding_args *args = &check->call.rotary_embedding;
    const struct operand *positions = check_operand(check, &args->positions);
    bool has_head_axis = tensor && positions && tensor->ndim == positions->tensor->ndim + 2;
    check_take(check, view, name, tensor, CALL_TYPE | use | (has_head_axis ? HEAD_ROWS : ROWS));
    if (check->status != IXB_OK || !tensor)
        return;
    check_extent(check, view, 0, args->positions.shape[0], "one for each of positions");
    int64_t last = tensor->shape[tensor->ndim - 1];
    if (has_head_axis ? last != args->head_size : last % args->head_size != 0)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "%s has %" PRId64 " on its last axis, but needs %shead_size, which is %" PRId64,
                   name, last, has_head_axis ? "" : "a multiple of ", args->head_size);
}

ixb_status ixb_rotary_embedding(const ixb_tensor *positions, const ixb_tensor *query,
                                const ixb_tensor *key, int64_t head_size,
                                const ixb_tensor *cos_sin_cache, bool is_neox, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_rotary_embedding, stream);
    struct rotary_embedding_args *args = &check.call.rotary_embedding;
    args->head_size = head_size;
    args->is_neox = is_neox;
    if (head_size < 2)
        check_fail(&check, IXB_INVALID_ARGUMENT, "head_size is %" PRId64 ", but must be at least 2",
                   head_size);
    check_take(&check, &args->positions, "positions", positions, INT64 | FLAT);
    take_heads(&check, &args->query, "query", query, WRITTEN);
    take_heads(&check, &args->key, "key", key, WRITTEN | OPTIONAL);
    check_take(&check, &args->cos_sin_cache, "cos_sin_cache", cos_sin_cache,
               CALL_TYPE | FP32 | RANK(2));
    check_not_empty(&check, &args->cos_sin_cache);
    int64_t width = args->cos_sin_cache.shape[1];
    if (width % 2 != 0 || width > head_size)
        check_fail(&check, IXB_INVALID_ARGUMENT,
                   "cos_sin_cache is %" PRId64
                   " wide, but needs an even width of at most head_size, which is %" PRId64,
                   width, head_size);
    check_index_range(&check, &args->positions, 0, args->cos_sin_cache.shape[0],
                      "the rows of cos_sin_cache");
    return check_finish(&check, args->positions.shape[0] > 0);
}

static void take_cache(struct check *check, struct kv_cache *cache, const ixb_tensor *keys,
                       const ixb_tensor *values, unsigned use) {
    if (keys && keys->ndim != 4 && keys->ndim != 5)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "key_cache has %d axes, but needs 4 ([blocks, kv_heads, B, D]) or 5 "
                   "([blocks, kv_heads, D/x, B, x])",
                   keys->ndim);
    bool grouped = keys && keys->ndim == 5;
    check->call.layout = grouped ? KV_STD : KV_HND;
    unsigned form = CALL_TYPE | LONG_LIVED | use | (grouped ? 0 : MAY_BE_TRANSPOSED);
    check_take(check, &cache->keys, "key_cache", keys, form | RANK(grouped ? 5 : 4));
    check_take(check, &cache->values, "value_cache", values, form | RANK(4));
    check_not_empty(check, &cache->keys);

    const int64_t *shape = cache->keys.shape;
    cache->blocks = shape[0];
    cache->kv_heads = shape[1];
    cache->block_size = shape[grouped ? 3 : 2];
    cache->head_size = grouped ? shape[2] * shape[4] : shape[3];
    if (grouped)
        check_extent(check, &cache->keys, 4, KEY_GROUP_BYTES / element_size(check->call.type),
                     "x, which is 16 bytes of elements");
    check_extent(check, &cache->values, 0, cache->blocks, "the blocks of key_cache");
    check_extent(check, &cache->values, 1, cache->kv_heads, "the heads of key_cache");
    check_extent(check, &cache->values, grouped ? 3 : 2, cache->block_size,
                 "the block size of key_cache");
    check_extent(check, &cache->values, grouped ? 2 : 3, cache->head_size,
                 "the head size of key_cache");
    if (view_is_transposed(&cache->keys) != view_is_transposed(&cache->values))
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "only one of key_cache and value_cache is a transposed view of "
                   "[blocks, B, kv_heads, D]; allocate both in the same order");
}

static void check_cached_rows(struct check *check, const struct view *rows) {
    const struct reshape_and_cache_args *args = &check->call.reshape_and_cache;
    check_extent(check, rows, 0, args->slots.shape[0], "one for each of slot_mapping");
    check_extent(check, rows, 1, args->cache.kv_heads, "the heads of key_cache");
    check_extent(check, rows, 2, args->cache.head_size, "the head size of key_cache");
}

ixb_status ixb_reshape_and_cache(const ixb_tensor *key, const ixb_tensor *value,
                                 const ixb_tensor *key_cache, const ixb_tensor *value_cache,
                                 const ixb_tensor *slot_mapping, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_reshape_and_cache, stream);
    struct reshape_and_cache_args *args = &check.call.reshape_and_cache;
    check_take(&check, &args->key, "key", key, CALL_TYPE | RANK(3));
    check_take(&check, &args->value, "value", value, CALL_TYPE | RANK(3));
    take_cache(&check, &args->cache, key_cache, value_cache, WRITTEN);
    check_take(&check, &args->slots, "slot_mapping", slot_mapping, INT64 | FLAT);
    check_cached_rows(&check, &args->key);
    check_cached_rows(&check, &args->value);
    check_index_range(&check, &args->slots, INT64_MIN, args->cache.blocks * args->cache.block_size,
                      "the slots of key_cache");
    return check_finish(&check, args->slots.shape[0] > 0);
}

static void check_heads(struct check *check, const struct view *output, const struct view *query,
                        const struct kv_cache *cache, const struct view *slopes) {
    for (int axis = 0; axis < 3; axis++)
        check_extent(check, output, axis, query->shape[axis], "as query has");
    check_extent(check, query, 2, cache->head_size, "the head size of key_cache");
    if (check->status == IXB_OK && query->shape[1] % cache->kv_heads != 0)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "query has %" PRId64 " heads, but needs a multiple of the %" PRId64
                   " of key_cache",
                   query->shape[1], cache->kv_heads);
    check_extent(check, slopes, 0, query->shape[1], "one for each head of query");
}

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Returns the longest context that the call can have. Callers that replay a graph state the model's
 * longest, whatever their tables hold. */
static int64_t check_contexts(struct check *check, const struct view *tables,
                              const struct view *lengths, const struct kv_cache *cache,
                              int64_t stated) {
    if (stated < 0)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "max_context_len is %" PRId64 ", but must not be negative", stated);
    int64_t room = 0;
    if (__builtin_mul_overflow(tables->shape[1], cache->block_size, &room) || room > INT32_MAX)
        room = INT32_MAX;
    check_index_range(check, lengths, 0, lesser(stated, room) + 1,
                      stated <= room ? "max_context_len" : "what block_tables has room for");
    check_block_tables(check, tables, lengths, cache);
    return lesser(stated, room);
}

ixb_status ixb_paged_attention(const ixb_tensor *output, const ixb_tensor *query,
                               const ixb_tensor *key_cache, const ixb_tensor *value_cache,
                               double scale, const ixb_tensor *block_tables,
                               const ixb_tensor *context_lens, int64_t max_context_len,
                               const ixb_tensor *alibi_slopes, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_paged_attention, stream);
    struct paged_attention_args *args = &check.call.paged_attention;
    check_take(&check, &args->query, "query", query, CALL_TYPE | RANK(3));
    check_take(&check, &args->output, "output", output, CALL_TYPE | RANK(3) | WRITTEN);
    take_cache(&check, &args->cache, key_cache, value_cache, 0);
    check_take(&check, &args->block_tables, "block_tables", block_tables,
               INT32 | RANK(2) | MAY_HAVE_NO_COLUMNS);
    check_take(&check, &args->context_lens, "context_lens", context_lens, INT32 | RANK(1));
    check_take(&check, &args->alibi_slopes, "alibi_slopes", alibi_slopes,
               FP32 | RANK(1) | OPTIONAL);
    int64_t sequences = args->query.shape[0];
    check_heads(&check, &args->output, &args->query, &args->cache, &args->alibi_slopes);
    check_extent(&check, &args->block_tables, 0, sequences, "one for each sequence of query");
    check_extent(&check, &args->context_lens, 0, sequences, "one for each sequence of query");
    check_finite(&check, "scale", scale);
    args->scale = scale;
    args->max_context_len = check_contexts(&check, &args->block_tables, &args->context_lens,
                                           &args->cache, max_context_len);
    return check_finish(&check, sequences > 0);
}

ixb_status ixb_prefill_attention(const ixb_tensor *output, const ixb_tensor *query,
                                 const ixb_tensor *key_cache, const ixb_tensor *value_cache,
                                 double scale, const ixb_tensor *block_tables,
                                 const ixb_tensor *starts, const ixb_tensor *context_lens,
                                 int64_t max_query_len, int64_t max_context_len,
                                 const ixb_tensor *alibi_slopes, ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_prefill_attention, stream);
    struct prefill_attention_args *args = &check.call.prefill_attention;
    check_take(&check, &args->query, "query", query, CALL_TYPE | RANK(3));
    check_take(&check, &args->output, "output", output, CALL_TYPE | RANK(3) | WRITTEN);
    take_cache(&check, &args->cache, key_cache, value_cache, 0);
    int64_t tokens = args->query.shape[0];
    check_take(&check, &args->block_tables, "block_tables", block_tables,
               INT32 | RANK(2) | (tokens > 0 ? 0 : MAY_HAVE_NO_COLUMNS));
    int64_t sequences = check_take_starts(&check, &args->starts, starts, tokens);
    check_take(&check, &args->context_lens, "context_lens", context_lens, INT32 | RANK(1));
    check_take(&check, &args->alibi_slopes, "alibi_slopes", alibi_slopes,
               FP32 | RANK(1) | OPTIONAL);
    check_heads(&check, &args->output, &args->query, &args->cache, &args->alibi_slopes);
    check_extent(&check, &args->block_tables, 0, sequences, "one fewer than starts has");
    check_extent(&check, &args->context_lens, 0, sequences, "one fewer than starts has");
    check_finite(&check, "scale", scale);
    if (lesser(max_query_len, max_context_len) < (tokens > 0))
        check_fail(&check, IXB_INVALID_ARGUMENT,
                   "max_query_len is %" PRId64 " and max_context_len is %" PRId64
                   ", but each must be at least %d",
                   max_query_len, max_context_len, tokens > 0);
    args->scale = scale;
    args->max_context_len = check_contexts(&check, &args->block_tables, &args->context_lens,
                                           &args->cache, max_context_len);
    args->max_query_len = lesser(max_query_len, lesser(tokens, args->max_context_len));
    check_starts(&check, &args->starts, tokens);
    check_query_lengths(&check, args, max_query_len);
    return check_finish(&check, tokens > 0);
}
