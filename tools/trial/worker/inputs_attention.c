// Inputs for rotary embedding and the KV cache. They tell the readings of the vendor's unknown
// integers apart: the table's rows, its width and the flag all differ, positions lie past the
// width, both styles occur, and awkward inputs have several sequences.
#include "worker/problem.h"

#include <inttypes.h>

static void make_rotary_embedding(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    const struct variation *variation = problem->variation;
    int64_t rows = 3 * shape->head_size + 37;
    int64_t width = variation->odd_weights ? shape->head_size / 2 : shape->head_size;
    struct operand *positions =
        problem_add(problem, "positions", USE_READ, ELEMENT_I64, PLACE_DENSE, AXES(shape->tokens));
    for (int64_t i = 0; i < shape->tokens; i++)
        operand_set(positions, i, (double)(i ? random_below(&problem->random, rows) : rows - 1));
    problem_add_random(problem, "query", USE_UPDATE, PLACE_ROWS, 1,
                       AXES(shape->tokens, shape->heads * shape->head_size));
    if (variation->first_row == 13)
        problem_leave_out(problem);
    else
        problem_add_random(problem, "key", USE_UPDATE, PLACE_ROWS, 1,
                           AXES(shape->tokens, shape->kv_heads * shape->head_size));
    struct operand *table =
        problem_add_random(problem, "cos_sin_cache", USE_READ, PLACE_WEIGHTS, 1, AXES(rows, width));
    table->share = fmin(1, (double)shape->tokens / (double)rows);
    problem->integer = shape->head_size;
    problem->flag = !variation->other_options;
}

static ixb_status call_rotary_embedding(const struct problem *problem, const ixb_tensor *const *t,
                                        ixb_stream stream) {
    return api.rotary_embedding(t[0], t[1], t[2], problem->integer, t[3], problem->flag, stream);
}

static const struct edge rotary_embedding_edges[] = {
    {.sizes = "tokens=70,heads=4,kv_heads=1,head_size=256"},
    {0},
};

const struct operator_trial trial_rotary_embedding = {
    .make = make_rotary_embedding,
    .call = call_rotary_embedding,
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
        bool skipped = problem->variation->other_options && i % 3 == 0;
        operand_set(slots, i, (double)(skipped ? -1 - i : order[i]));
    }
    problem->slack = 0;
}

static ixb_status call_reshape_and_cache(const struct problem *problem, const ixb_tensor *const *t,
                                         ixb_stream stream) {
    (void)problem;
    return api.reshape_and_cache(t[0], t[1], t[2], t[3], t[4], stream);
}

static const struct edge reshape_and_cache_edges[] = {
    {.sizes = "tokens=70,kv_heads=1,head_size=256"},
    {.sizes = "tokens=40,head_size=128,block_size=32"},
    {0},
};

const struct operator_trial trial_reshape_and_cache = {
    .make = make_reshape_and_cache,
    .call = call_reshape_and_cache,
    .edges = reshape_and_cache_edges,
};

static int64_t context_length(struct problem *problem, int64_t sequence) {
    const struct variation *variation = problem->variation;
    if (sequence == 0 || !(variation->awkward || variation->other_options))
        return problem->shape.context;
    if (sequence == 1 && variation->other_options)
        return 0;
    return 1 + random_below(&problem->random, problem->shape.context);
}

// The output, the query, the caches and their tables. Returns context_lens, to be filled.
static struct operand *add_contexts(struct problem *problem, int64_t sequences) {
    const struct shape *shape = &problem->shape;
    const int64_t *rows = AXES(shape->tokens, shape->heads, shape->head_size);
    int64_t width = (shape->context + shape->block_size - 1) / shape->block_size;
    int64_t blocks = sequences * width + 1;
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "query", USE_READ, PLACE_ROWS, 2, rows);
    add_cache(problem, USE_READ, blocks, (double)(sequences * shape->context));
    struct operand *tables = problem_add(problem, "block_tables", USE_READ, ELEMENT_I32, PLACE_ROWS,
                                         AXES(sequences, width));
    const int64_t *order = random_order(&problem->arena, &problem->random, blocks);
    for (int64_t i = 0; i < sequences * width; i++)
        operand_set(tables, i, (double)order[i]);
    return problem_add_indices(problem, "context_lens", USE_READ, sequences);
}

static void add_attention_options(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    if (problem->variation->other_options)
        operand_fill(problem_add(problem, "alibi_slopes", USE_READ, ELEMENT_F32, PLACE_WEIGHTS,
                                 AXES(shape->heads)),
                     &problem->random, 0.01, 0.25);
    else
        problem_leave_out(problem);
    problem->real = (problem->variation->other_options ? 0.7 : 1) / sqrt((double)shape->head_size);
    problem->integer = shape->context;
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
    return api.paged_attention(t[0], t[1], t[2], t[3], problem->real, t[4], t[5], problem->integer,
                               t[6], stream);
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
    .edges = paged_attention_edges,
    .largest = longest_attention,
};

// The plain input has as few sequences as the context allows. The others have three more.
static void make_prefill_attention(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    bool is_ragged = problem->variation->awkward || problem->variation->other_options;
    int64_t sequences = (shape->tokens - 1) / shape->context + (is_ragged ? 4 : 1);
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
    return api.prefill_attention(t[0], t[1], t[2], t[3], problem->real, t[4], t[6], t[5],
                                 problem->shape.tokens, problem->integer, t[7], stream);
}

static const struct edge prefill_attention_edges[] = {
    // Several tiles of queries, and of keys.
    {.sizes = "tokens=70,context=150,heads=4,kv_heads=1,head_size=256"},
    {.sizes = "tokens=5,context=2100,heads=2,kv_heads=1,head_size=64"},
    {0},
};

const struct operator_trial trial_prefill_attention = {
    .make = make_prefill_attention,
    .call = call_prefill_attention,
    .edges = prefill_attention_edges,
    .largest = longest_attention,
};
