// Inputs for rotary embedding and the KV cache. They tell the readings of the vendor's unknown
// integers apart: the table's rows, its width and the flag all differ, positions lie past the
// width, both styles occur, and awkward inputs have several sequences.
#include "worker/problem.h"

void make_rotary_embedding(struct problem *problem) {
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

void make_reshape_and_cache(struct problem *problem) {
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

static int64_t context_length(struct problem *problem, int64_t sequence) {
    const struct variation *variation = problem->variation;
    if (sequence == 0 || !(variation->awkward || variation->other_options))
        return problem->shape.context;
    if (sequence == 1 && variation->other_options)
        return 0;
    return 1 + random_below(&problem->random, problem->shape.context);
}

void make_paged_attention(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    const int64_t *rows = AXES(shape->tokens, shape->heads, shape->head_size);
    int64_t width = (shape->context + shape->block_size - 1) / shape->block_size;
    int64_t blocks = shape->tokens * width + 1;
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "query", USE_READ, PLACE_ROWS, 2, rows);
    add_cache(problem, USE_READ, blocks, (double)(shape->tokens * shape->context));
    struct operand *tables = problem_add(problem, "block_tables", USE_READ, ELEMENT_I32, PLACE_ROWS,
                                         AXES(shape->tokens, width));
    const int64_t *order = random_order(&problem->arena, &problem->random, blocks);
    for (int64_t i = 0; i < shape->tokens * width; i++)
        operand_set(tables, i, (double)order[i]);
    struct operand *lengths = problem_add(problem, "context_lens", USE_READ, ELEMENT_I32,
                                          PLACE_DENSE, AXES(shape->tokens));
    for (int64_t i = 0; i < shape->tokens; i++)
        operand_set(lengths, i, (double)context_length(problem, i));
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
