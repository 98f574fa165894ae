// Inputs for rotary embedding and the KV cache. They tell the readings of the vendor's unknown
// integers apart: the table's rows, its width and the flag all differ, positions lie past the
// width, both styles occur, and awkward inputs have several sequences.
#include "inputs/problem.h"

#include <inttypes.h>

// The option is the table's width.
static void make_rotary_embedding(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    const struct variation *variation = problem->variation;
    int64_t rows = 3 * shape->head_size + 37;
    int64_t width = variation->odd_weights ? shape->head_size / 2 : shape->head_size;
    width = problem->option ? problem->option : width;
    struct operand *positions =
        problem_add(problem, "positions", USE_READ, ELEMENT_I64, PLACE_DENSE, AXES(shape->tokens));
    for (int64_t i = 0; i < shape->tokens; i++)
        operand_set(positions, i, (double)(i ? random_below(&problem->random, rows) : rows - 1));
    problem_add_random(problem, "query", USE_UPDATE, PLACE_ROWS, 1,
                       AXES(shape->tokens, shape->heads * shape->head_size));
    if (problem_takes_next(problem, variation->first_row != 13))
        problem_add_random(problem, "key", USE_UPDATE, PLACE_ROWS, 1,
                           AXES(shape->tokens, shape->kv_heads * shape->head_size));
    struct operand *table =
        problem_add_random(problem, "cos_sin_cache", USE_READ, PLACE_WEIGHTS, 1, AXES(rows, width));
    table->share = fmin(1, (double)shape->tokens / (double)rows);
    problem->integer = shape->head_size;
    problem->flag = problem_flag(problem);
}

static ixb_status call_rotary_embedding(const struct problem *problem, const ixb_tensor *const *t,
                                        ixb_stream stream) {
    return problem->api->rotary_embedding(t[0], t[1], t[2], problem->integer, t[3], problem->flag,
                                          stream);
}

static void shrink_rotary_embedding(const struct op_call *call, struct likeness *like) {
    const struct rotary_embedding_args *args = &call->rotary_embedding;
    LIKE_OPERANDS(like, call, &args->positions, &args->query, &args->key, &args->cos_sin_cache);
    struct shape *shape = &like->shape;
    shape->head_size = args->head_size;
    shape->heads = like_count(args->query.shape[1] / args->head_size, 64);
    shape->kv_heads = args->key.data ? like_count(args->key.shape[1] / args->head_size, 64) : 0;
    int64_t row = (shape->heads + shape->kv_heads) * shape->head_size;
    shape->tokens = like_count(args->query.shape[0], like_room(LIKE_ELEMENTS, row, LIKE_ROWS));
    like->option = args->cos_sin_cache.shape[1];
    like->flag = args->is_neox;
}

static const struct edge rotary_embedding_edges[] = {
    {.sizes = "tokens=70,heads=4,kv_heads=1,head_size=256"},
    {0},
};

const struct operator_trial trial_rotary_embedding = {
    .make = make_rotary_embedding,
    .call = call_rotary_embedding,
    .shrink = shrink_rotary_embedding,
    .edges = rotary_embedding_edges,
};

// `positions` is how many of its slots a call touches.
static void add_cache(struct problem *problem, enum use use, int64_t blocks, double positions) {
    int64_t heads = problem->shape.kv_heads;
    int64_t size = problem->shape.head_size;
    int64_t block = problem->shape.block_size;
    int64_t group = 16 / element_size(problem->type);
    bool grouped = case_layout(problem->case_index) == KV_STD;
    const int64_t *plain = AXES(blocks, heads, block, size);
    struct operand *keys =
        problem_add_random(problem, "key_cache", use, PLACE_WEIGHTS, 2,
                           grouped ? AXES(blocks, heads, size / group, block, group) : plain);
    struct operand *values = problem_add_random(problem, "value_cache", use, PLACE_WEIGHTS, 1,
                                                grouped ? AXES(blocks, heads, size, block) : plain);
    keys->share = positions / (double)(blocks * block) / (use == USE_UPDATE ? 2 : 1);
    values->share = keys->share;
}

// Keeps the head and block sizes, and as many KV heads as there is room for. With only one, a
// kernel that mixes heads up would pass.
static void shrink_cache(struct likeness *like, const struct kv_cache *cache, int64_t room) {
    like->shape.head_size = cache->head_size;
    like->shape.block_size = cache->block_size;
    int64_t heads = like_room(room, cache->block_size * cache->head_size, 64);
    like->shape.kv_heads = like_least(cache->kv_heads, heads < 2 ? 2 : heads);
}

static void make_reshape_and_cache(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    const int64_t *rows = AXES(shape->tokens, shape->kv_heads, shape->head_size);
    int64_t blocks = shape->tokens / shape->block_size + 3;
    problem_add_random(problem, "key", USE_READ, PLACE_ROWS, 1, rows);
    problem_add_random(problem, "value", USE_READ, PLACE_ROWS, 1, rows);
    add_cache(problem, USE_UPDATE, blocks, (double)shape->tokens);
    struct operand *slots = problem_add(problem, "slot_mapping", USE_READ, ELEMENT_I64, PLACE_DENSE,
                                        AXES(shape->tokens));
    const int64_t *order =
        random_order(&problem->arena, &problem->random, blocks * shape->block_size);
    for (int64_t i = 0; i < shape->tokens; i++) {
        // The first-call check may have a single token, which must be written.
        bool skipped = problem->variation->other_options && i % 3 == (problem->like ? 1 : 0);
        operand_set(slots, i, (double)(skipped ? -1 - i : order[i]));
    }
    problem->slack = 0;
}

static ixb_status call_reshape_and_cache(const struct problem *problem, const ixb_tensor *const *t,
                                         ixb_stream stream) {
    return problem->api->reshape_and_cache(t[0], t[1], t[2], t[3], t[4], stream);
}

static void shrink_reshape_and_cache(const struct op_call *call, struct likeness *like) {
    const struct reshape_and_cache_args *args = &call->reshape_and_cache;
    LIKE_OPERANDS(like, call, &args->key, &args->value, &args->cache.keys, &args->cache.values,
                  &args->slots);
    struct shape *shape = &like->shape;
    shrink_cache(like, &args->cache, LIKE_ELEMENTS / 4);
    int64_t row = 2 * shape->kv_heads * shape->head_size;
    shape->tokens = like_count(args->key.shape[0], like_room(LIKE_ELEMENTS, row, LIKE_ROWS));
}

static const struct edge reshape_and_cache_edges[] = {
    {.sizes = "tokens=70,kv_heads=1,head_size=256"},
    {.sizes = "tokens=40,head_size=128,block_size=32"},
    {0},
};

const struct operator_trial trial_reshape_and_cache = {
    .make = make_reshape_and_cache,
    .call = call_reshape_and_cache,
    .shrink = shrink_reshape_and_cache,
    .edges = reshape_and_cache_edges,
};

static int64_t context_length(struct problem *problem, int64_t sequence) {
    const struct variation *variation = problem->variation;
    if (sequence == 0 || !(variation->awkward || variation->other_options))
        return problem->shape.context;
    // The first-call check may have two sequences, which must both count.
    if (sequence == (problem->like ? 2 : 1) && variation->other_options)
        return 0;
    int64_t longest = problem->shape.context;
    return 1 + random_below(&problem->random, problem->like ? like_least(longest, 20) : longest);
}

// What a call gives as max_context_len, by which kernels are chosen.
static int64_t context_limit(const struct problem *problem) {
    return problem->like && problem->op == OP_paged_attention ? problem->shape.longest_context
                                                              : problem->shape.context;
}

// The first-call check has room for a few blocks only, so its tables name each many times. Each
// stretch of the first, long context has a block of its own: leaving one out changes the result.
static void share_blocks(struct problem *problem, struct operand *tables, int64_t blocks) {
    const struct shape *shape = &problem->shape;
    int64_t used = (shape->context + shape->block_size - 1) / shape->block_size;
    operand_fill(tables, &problem->random, 0, (double)blocks);
    for (int64_t i = 0; i < used; i++) {
        int64_t block = blocks - 1 - i * blocks / used;
        operand_set(tables, i, (double)block);
    }
    if (tables->shape[0] > 1)
        operand_set(tables, tables->row_size, 0); // unlike the first sequence's first block
}

// The output, the query, the caches and their tables. Returns context_lens, to be filled.
static struct operand *add_contexts(struct problem *problem, int64_t sequences) {
    const struct shape *shape = &problem->shape;
    const int64_t *rows = AXES(shape->tokens, shape->heads, shape->head_size);
    int64_t width = (context_limit(problem) + shape->block_size - 1) / shape->block_size;
    int64_t blocks = sequences * width + 1;
    int64_t block_elements = shape->kv_heads * shape->block_size * shape->head_size;
    if (problem->like)
        blocks = like_least(blocks, 2 + like_room(2 * LIKE_ELEMENTS, block_elements, 16));
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "query", USE_READ, PLACE_ROWS, 2, rows);
    add_cache(problem, USE_READ, blocks, (double)(sequences * shape->context));
    struct operand *tables = problem_add(problem, "block_tables", USE_READ, ELEMENT_I32, PLACE_ROWS,
                                         AXES(sequences, width));
    if (problem->like) {
        share_blocks(problem, tables, blocks);
    } else {
        const int64_t *order = random_order(&problem->arena, &problem->random, blocks);
        for (int64_t i = 0; i < sequences * width; i++)
            operand_set(tables, i, (double)order[i]);
    }
    return problem_add_indices(problem, "context_lens", USE_READ, sequences);
}

static void add_attention_options(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    if (problem_takes_next(problem, problem->variation->other_options))
        operand_fill(problem_add(problem, "alibi_slopes", USE_READ, ELEMENT_F32, PLACE_WEIGHTS,
                                 AXES(shape->heads)),
                     &problem->random, 0.01, 0.25);
    problem->real = (problem->variation->other_options ? 0.7 : 1) / sqrt((double)shape->head_size);
    problem->integer = context_limit(problem);
    problem->slack = 2;
}

static void make_paged_attention(struct problem *problem) {
    struct operand *lengths = add_contexts(problem, problem->shape.tokens);
    for (int64_t i = 0; i < problem->shape.tokens; i++)
        operand_set(lengths, i, (double)context_length(problem, i));
    add_attention_options(problem);
}

static ixb_status call_paged_attention(const struct problem *problem, const ixb_tensor *const *t,
                                       ixb_stream stream) {
    return problem->api->paged_attention(t[0], t[1], t[2], t[3], problem->real, t[4], t[5],
                                         problem->integer, t[6], stream);
}

enum {
    SHORTEST_CONTEXT = 64,
    LONGEST_CONTEXT = 1 << 17,
    // The host takes longer for attention's multiplications than for a matrix product's.
    ATTENTION_PRODUCTS = LIKE_PRODUCTS / 2,
};

// A power of two that is no shorter than the call's longest context.
static int64_t like_context(int64_t longest) {
    return like_power(
        like_least(longest < SHORTEST_CONTEXT ? SHORTEST_CONTEXT : longest, LONGEST_CONTEXT));
}

// The longest context that these tokens and heads leave room for.
static int64_t affordable_context(const struct shape *shape, int64_t tokens) {
    return like_room(ATTENTION_PRODUCTS, 2 * tokens * shape->heads * shape->head_size,
                     shape->longest_context);
}

// Shorter than `power`, so that its last block and its last partition are partly filled.
static int64_t ragged_context(int64_t power) {
    return power * 5 / 8 + (power >= 8 ? 3 : 1);
}

// Kernels are chosen by the sequences, the heads and max_context_len, so those stay. The contexts
// themselves are shorter.
static void shrink_decode(struct likeness *like, const struct kv_cache *cache, int64_t sequences,
                          int64_t heads, int64_t longest) {
    struct shape *shape = &like->shape;
    shrink_cache(like, cache, LIKE_ELEMENTS);
    shape->heads = shape->kv_heads * like_least(heads / cache->kv_heads, 64);
    shape->longest_context = like_context(longest);
    shape->context = ragged_context(affordable_context(shape, 1));
    int64_t row = shape->heads * shape->head_size + shape->longest_context / shape->block_size / 2;
    shape->tokens = like_count(sequences, like_room(2 * LIKE_ELEMENTS, row, 4 * LIKE_ROWS));
}

static void shrink_paged_attention(const struct op_call *call, struct likeness *like) {
    const struct paged_attention_args *args = &call->paged_attention;
    LIKE_OPERANDS(like, call, &args->output, &args->query, &args->cache.keys, &args->cache.values,
                  &args->block_tables, &args->context_lens, &args->alibi_slopes);
    shrink_decode(like, &args->cache, args->query.shape[0], args->query.shape[1],
                  args->max_context_len);
}

// One head, which leaves room for the whole context. A second sequence is short, since a few
// positions too many would not show in a long one.
static bool lengthen_decode(struct likeness *like) {
    struct shape *shape = &like->shape;
    shape->heads = shape->kv_heads = 1;
    shape->tokens = 2;
    shape->context = shape->longest_context;
    return true;
}

// Its tokens are sequences, each with a context of its own.
static void size_decode_chunk(struct shape *shape) {
    shape->tokens = 64;
    shape->context = like_least(shape->context, 1024);
}

static const char *longest_attention(struct arena *arena, const struct shape *shape) {
    return shape->longest_context
               ? arena_printf(arena, "tokens=2,context=%" PRId64, shape->longest_context)
               : NULL;
}

static const struct edge paged_attention_edges[] = {
    // Long contexts at a small batch, which are split. A vendor's kernel was wrong only there.
    {.sizes = "tokens=2,context=4100,heads=4,kv_heads=1,head_size=256"},
    {.sizes = "tokens=3,context=2100,heads=16,kv_heads=1,head_size=128"},
    // Enough sequences that a context of two tiles stays whole.
    {.sizes = "tokens=34,context=270,heads=1,kv_heads=1,block_size=32"},
    {0},
};

const struct operator_trial trial_paged_attention = {
    .make = make_paged_attention,
    .call = call_paged_attention,
    .shrink = shrink_paged_attention,
    .second_input = lengthen_decode,
    .size_chunk = size_decode_chunk,
    .has_products = true,
    .edges = paged_attention_edges,
    .largest = longest_attention,
};

// The plain input has as few sequences as the context allows, and the others have three more. A
// likeness gives their number as its option.
static void make_prefill_attention(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    bool is_ragged = problem->variation->awkward || problem->variation->other_options;
    int64_t sequences = (shape->tokens - 1) / shape->context + (is_ragged ? 4 : 1);
    if (problem->like)
        sequences = problem->option;
    struct operand *lengths = add_contexts(problem, sequences);
    const struct operand *starts = problem_add_starts(problem, sequences);
    for (int64_t i = 0; i < sequences; i++) {
        double tokens =
            operand_get(starts, starts->before, i + 1) - operand_get(starts, starts->before, i);
        // The last has no earlier tokens, unless it is alone.
        double length = i > 0 && i + 1 == sequences ? 0 : (double)context_length(problem, i);
        operand_set(lengths, i, fmax(tokens, length));
    }
    add_attention_options(problem);
}

static ixb_status call_prefill_attention(const struct problem *problem, const ixb_tensor *const *t,
                                         ixb_stream stream) {
    return problem->api->prefill_attention(t[0], t[1], t[2], t[3], problem->real, t[4], t[6], t[5],
                                           problem->shape.tokens, problem->integer, t[7], stream);
}

static void shrink_prefill_attention(const struct op_call *call, struct likeness *like) {
    const struct prefill_attention_args *args = &call->prefill_attention;
    LIKE_OPERANDS(like, call, &args->output, &args->query, &args->cache.keys, &args->cache.values,
                  &args->block_tables, &args->context_lens, &args->starts, &args->alibi_slopes);
    struct shape *shape = &like->shape;
    shrink_cache(like, &args->cache, LIKE_ELEMENTS);
    int64_t group = like_least(args->query.shape[1] / args->cache.kv_heads, 16);
    shape->kv_heads = like_least(shape->kv_heads, 2);
    shape->heads = shape->kv_heads * group;
    int64_t row = shape->heads * shape->head_size;
    shape->tokens = like_count(args->query.shape[0], like_room(LIKE_ELEMENTS, row, LIKE_ROWS));
    shape->longest_context = like_context(args->max_context_len);
    shape->context = ragged_context(like_least(shape->longest_context, 2 * LIKE_ROWS));
    // A first prefill has no earlier tokens.
    if (shape->context < shape->tokens || args->max_context_len == args->max_query_len)
        shape->context = shape->tokens;
    like->option = args->context_lens.shape[0] > 1 && shape->tokens > 1 ? 3 : 1;
}

// Two tokens of one head, which leave room for a long context.
static bool lengthen_prefill(struct likeness *like) {
    struct shape *shape = &like->shape;
    int64_t first = shape->context;
    shape->heads = shape->kv_heads = 1;
    shape->tokens = 2;
    shape->context = affordable_context(shape, shape->tokens);
    like->option = 1;
    return shape->context > first;
}

static const struct edge prefill_attention_edges[] = {
    // Several tiles of queries, and of keys.
    {.sizes = "tokens=70,context=150,heads=4,kv_heads=1,head_size=256"},
    {.sizes = "tokens=5,context=2100,heads=2,kv_heads=1,head_size=64"},
    // The matrix units have a kernel for each of three head sizes.
    {.sizes = "tokens=20,context=100,heads=2,kv_heads=1,head_size=128"},
    {0},
};

const struct operator_trial trial_prefill_attention = {
    .make = make_prefill_attention,
    .call = call_prefill_attention,
    .shrink = shrink_prefill_attention,
    .second_input = lengthen_prefill,
    .has_products = true,
    .edges = prefill_attention_edges,
    .largest = longest_attention,
};

void like_cache_partner(const struct op_call *call, enum operator_id op, struct likeness *like) {
    enum {
        KEYS = 2, // the places of the operands, in both partners
        VALUES = 3,
        SLOPES = 6,
    };
    const struct kv_cache *cache = call_cache(call);
    like->forms[KEYS] = like_form(call, &cache->keys);
    like->forms[VALUES] = like_form(call, &cache->values);
    like->forms[SLOPES].traits = FORM_ABSENT;
    shrink_decode(like, cache, 3, 2 * cache->kv_heads, SHORTEST_CONTEXT);
    if (op == OP_reshape_and_cache)
        shrink_cache(like, cache, LIKE_ELEMENTS / 4);
}
