/* A few queries at a time meet a few keys at a time, under a running softmax. So memory grows with
 * neither the queries nor the context. */
#include "host/kv_cache.h"
#include "host/parallel.h"
#include "host/vector.h"

#include <float.h>
#include <math.h>

enum {
    TILE_TOKENS = 32,
    TILE_KEYS = 64,
};

/* Some tokens of one sequence, and the query heads that share one KV head. A row is one of each. */
struct query_tile {
    const struct op_call *call;
    int64_t seq, kv_head, heads, size;
    int64_t rows;
    int64_t position;        /* of the first token, in its context */
    float *queries, *sums;   /* [rows, D] */
    float *scores;           /* [rows, TILE_KEYS] */
    float *highest, *totals; /* [rows] */
    float *context;          /* [TILE_KEYS, D], and room to gather them in */
};

static int64_t lesser(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static struct float_rows read_context(const struct query_tile *tile, struct cache_side side,
                                      int64_t start, int64_t count) {
    enum element_type type = tile->call->type;
    const int32_t *table = view_row(&tile->call->prefill_attention.block_tables, tile->seq);
    char *rows = (char *)(tile->context + TILE_KEYS * tile->size);
    for (int64_t i = 0; i < count; i++) {
        int64_t position = start + i;
        cache_copy(&side, rows + i * tile->size * element_size(type),
                   cache_position(&side, table[position / side.block_size], tile->kv_head,
                                  position % side.block_size),
                   false);
    }
    return (struct float_rows){floats_read(rows, type, count * tile->size, tile->context), count,
                               tile->size};
}

/* Adds `values`, which start at position `start`, to one row's weighted sum. */
static void add_to_row(const struct query_tile *tile, int64_t row, int64_t start,
                       struct float_rows values) {
    const struct prefill_attention_args *args = &tile->call->prefill_attention;
    int64_t position = tile->position + row / tile->heads;
    values.count = lesser(values.count, position + 1 - start);
    if (values.count <= 0)
        return;
    const float *slopes = args->alibi_slopes.data;
    float slope = slopes ? slopes[tile->kv_head * tile->heads + row % tile->heads] : 0;
    float *scores = tile->scores + row * TILE_KEYS;
    float *sums = tile->sums + row * tile->size;
    float highest = tile->highest[row];
    for (int i = 0; i < (int)values.count; i++) {
        scores[i] = scores[i] * (float)args->scale + slope * (float)((int)(start - position) + i);
        highest = scores[i] > highest ? scores[i] : highest;
    }
    if (highest > tile->highest[row]) {
        float shrink = expf(tile->highest[row] - highest);
        for (int64_t i = 0; i < tile->size; i++)
            sums[i] *= shrink;
        tile->totals[row] *= shrink;
        tile->highest[row] = highest;
    }
    vector_maps->exp_shifted(scores, scores, highest, values.count);
    tile->totals[row] += vector_sums->sum(scores, values.count);
    vector_sums->add_weighted(sums, scores, values, tile->size);
}

static void start_rows(const struct query_tile *tile, int64_t first) {
    const struct view *query = &tile->call->prefill_attention.query;
    int64_t width = tile->heads * tile->size;
    for (int64_t token = 0; token < tile->rows / tile->heads; token++) {
        float *to = tile->queries + token * width;
        const void *from = view_element(query, first + token, tile->kv_head * width);
        floats_write(to, ELEMENT_F32, floats_read(from, query->type, width, to), width);
    }
    memset(tile->sums, 0, (size_t)(tile->rows * tile->size) * sizeof *tile->sums);
    for (int64_t row = 0; row < tile->rows; row++) {
        tile->highest[row] = -FLT_MAX;
        tile->totals[row] = 0;
    }
}

static void store_rows(const struct query_tile *tile, int64_t first) {
    const struct view *output = &tile->call->prefill_attention.output;
    for (int64_t row = 0; row < tile->rows; row++) {
        float *sums = tile->sums + row * tile->size;
        float share = 1 / tile->totals[row];
        for (int64_t i = 0; i < tile->size; i++)
            sums[i] *= share;
        int64_t head = tile->kv_head * tile->heads + row % tile->heads;
        floats_write(view_element(output, first + row / tile->heads, head * tile->size),
                     output->type, sums, tile->size);
    }
}

static void attend(const struct query_tile *tile, int64_t first) {
    const struct kv_cache *cache = &tile->call->prefill_attention.cache;
    struct float_rows queries = {tile->queries, tile->rows, tile->size};
    int64_t seen = tile->position + tile->rows / tile->heads;
    start_rows(tile, first);
    for (int64_t start = 0; start < seen; start += TILE_KEYS) {
        int64_t count = lesser(TILE_KEYS, seen - start);
        vector_sums->dot_rows(tile->scores, TILE_KEYS, queries,
                              read_context(tile, cache_keys(cache), start, count), tile->size);
        struct float_rows values =
            read_context(tile, cache_values(cache, tile->call->layout), start, count);
        for (int64_t row = 0; row < tile->rows; row++)
            add_to_row(tile, row, start, values);
    }
    store_rows(tile, first);
}

/* An item's tokens may belong to several sequences. */
static void attend_item(const void *context, int64_t item, float *spare) {
    const struct op_call *call = context;
    const struct prefill_attention_args *args = &call->prefill_attention;
    int64_t heads = args->query.shape[1] / args->cache.kv_heads;
    int64_t most_rows = TILE_TOKENS * heads;
    struct query_tile tile = {.call = call,
                              .kv_head = item % args->cache.kv_heads,
                              .heads = heads,
                              .size = args->cache.head_size};
    tile.queries = spare;
    tile.sums = tile.queries + most_rows * tile.size;
    tile.scores = tile.sums + most_rows * tile.size;
    tile.highest = tile.scores + most_rows * TILE_KEYS;
    tile.totals = tile.highest + most_rows;
    tile.context = tile.totals + most_rows;

    const int32_t *starts = args->starts.data;
    int64_t first = item / args->cache.kv_heads * TILE_TOKENS;
    int64_t end = lesser(first + TILE_TOKENS, args->query.shape[0]);
    while (first < end) {
        while (starts[tile.seq + 1] <= first)
            tile.seq++;
        int64_t to_end = starts[tile.seq + 1] - first;
        int64_t tokens = lesser(to_end, end - first);
        tile.rows = tokens * heads;
        tile.position = ((const int32_t *)args->context_lens.data)[tile.seq] - to_end;
        attend(&tile, first);
        first += tokens;
    }
}

static struct parallel_work plan(const struct op_call *call) {
    const struct prefill_attention_args *args = &call->prefill_attention;
    int64_t size = args->cache.head_size;
    int64_t rows = TILE_TOKENS * args->query.shape[1] / args->cache.kv_heads;
    int64_t tiles = (args->query.shape[0] + TILE_TOKENS - 1) / TILE_TOKENS;
    return (struct parallel_work){attend_item, call, tiles * args->cache.kv_heads,
                                  rows * size * args->max_context_len,
                                  rows * (2 * size + TILE_KEYS + 2) + 2 * size * TILE_KEYS};
}

PARALLEL_KERNEL(host_prefill_attention, plan);
