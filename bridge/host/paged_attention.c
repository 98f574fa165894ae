#include "host/kv_cache.h"
#include "host/parallel.h"
#include "host/vector.h"

#include <math.h>

/* One sequence, and the query heads that share one KV head. */
struct head_group {
    const struct paged_attention_args *args;
    int64_t seq, kv_head, heads, length;
    float *scores;  /* [heads, length] */
    float *results; /* [heads, D] */
    float *block;   /* room for two blocks of one head */
};

/* The positions of one block from `start` on, as dense fp32 rows. */
static struct float_rows read_block(const struct head_group *group, const struct cache_side *side,
                                    int64_t start) {
    enum element_type type = side->view->type;
    const int32_t *table = view_row(&group->args->block_tables, group->seq);
    int64_t block = table[start / side->block_size];
    int64_t left = group->length - start;
    int64_t count = left < side->block_size ? left : side->block_size;
    char *rows = cache_position(side, block, group->kv_head, 0);
    if (side->position_step != side->head_size) {
        rows = (char *)(group->block + side->block_size * side->head_size);
        for (int64_t i = 0; i < count; i++)
            cache_copy(side, rows + i * side->head_size * element_size(type),
                       cache_position(side, block, group->kv_head, i), false);
    }
    const float *values = floats_read(rows, type, count * side->head_size, group->block);
    return (struct float_rows){values, count, side->head_size};
}

static void softmax(float *scores, int64_t length, float scale, float slope) {
    float highest = -INFINITY;
    for (int64_t i = 0; i < length; i++) {
        scores[i] = scores[i] * scale + slope * (float)(i - (length - 1));
        highest = scores[i] > highest ? scores[i] : highest;
    }
    vector_maps->exp_shifted(scores, scores, highest, length);
    float share = 1 / vector_sums->sum(scores, length);
    for (int64_t i = 0; i < length; i++)
        scores[i] *= share;
}

static void score_keys(const struct head_group *group, const float *queries) {
    const struct paged_attention_args *args = group->args;
    struct cache_side keys = cache_keys(&args->cache);
    struct float_rows query_rows = {queries, group->heads, keys.head_size};
    for (int64_t start = 0; start < group->length; start += keys.block_size)
        vector_sums->dot_rows(group->scores + start, group->length, query_rows,
                              read_block(group, &keys, start), keys.head_size);
    const float *slopes = args->alibi_slopes.data;
    for (int64_t head = 0; head < group->heads; head++)
        softmax(group->scores + head * group->length, group->length, (float)args->scale,
                slopes ? slopes[group->kv_head * group->heads + head] : 0);
}

static void mix_values(const struct head_group *group, enum kv_layout layout) {
    struct cache_side values = cache_values(&group->args->cache, layout);
    memset(group->results, 0, (size_t)(group->heads * values.head_size) * sizeof(float));
    for (int64_t start = 0; start < group->length; start += values.block_size) {
        struct float_rows rows = read_block(group, &values, start);
        for (int64_t head = 0; head < group->heads; head++)
            vector_sums->add_weighted(group->results + head * values.head_size,
                                      group->scores + head * group->length + start, rows,
                                      values.head_size);
    }
}

static void attend(const void *context, int64_t item, float *spare) {
    const struct op_call *call = context;
    const struct paged_attention_args *args = &call->paged_attention;
    const struct kv_cache *cache = &args->cache;
    int64_t seq = item / cache->kv_heads;
    int64_t width = view_row_size(&args->query) / cache->kv_heads;
    struct head_group group = {
        .args = args,
        .seq = seq,
        .kv_head = item % cache->kv_heads,
        .heads = width / cache->head_size,
        .length = ((const int32_t *)args->context_lens.data)[seq],
        .results = spare,
        .block = spare + width,
        .scores = spare + width + 2 * cache->block_size * cache->head_size,
    };
    int64_t offset = group.kv_head * width * element_size(call->type);
    if (group.length > 0) {
        const char *query = (const char *)view_row(&args->query, seq) + offset;
        score_keys(&group, floats_read(query, call->type, width, spare));
    }
    mix_values(&group, call->layout);
    floats_write((char *)view_row(&args->output, seq) + offset, call->type, group.results, width);
}

static struct parallel_work plan(const struct op_call *call) {
    const struct paged_attention_args *args = &call->paged_attention;
    const struct kv_cache *cache = &args->cache;
    const int32_t *lengths = args->context_lens.data;
    int64_t longest = 0;
    for (int64_t seq = 0; seq < args->context_lens.shape[0]; seq++)
        longest = lengths[seq] > longest ? lengths[seq] : longest;
    int64_t heads = args->query.shape[1] / cache->kv_heads;
    int64_t spare = (heads + 2 * cache->block_size) * cache->head_size + heads * longest;
    return (struct parallel_work){attend, call, args->query.shape[0] * cache->kv_heads,
                                  heads * longest * cache->head_size, spare};
}

PARALLEL_KERNEL(host_paged_attention, plan);
