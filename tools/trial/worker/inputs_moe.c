// Inputs for the mixture-of-experts layer and its steps.
#include "worker/problem.h"

// The winners' logits differ in every float type, since the order of ties is the provider's own.
static void add_logits(struct problem *problem, const char *name) {
    const struct shape *shape = &problem->shape;
    struct operand *logits = problem_add(problem, name, USE_READ, problem->type, PLACE_ROWS,
                                         AXES(shape->tokens, shape->experts));
    operand_fill(logits, &problem->random, -3, 0);
    int64_t sixteenths = shape->topk > 16 ? 1 : 8;
    for (int64_t token = 0; token < shape->tokens; token++) {
        struct arena arena = {0};
        const int64_t *winners = random_order(&arena, &problem->random, shape->experts);
        for (int64_t rank = 0; rank < shape->topk; rank++)
            operand_set(logits, token * shape->experts + winners[rank],
                        (double)((rank + 1) * sixteenths) / 16);
        arena_release(&arena);
    }
    problem->flag = !problem->variation->other_options;
}

enum {
    IDLE_EXPERT = 1 // with the other options, it gets no rows
};

static int64_t random_expert(struct problem *problem) {
    int64_t expert = random_below(&problem->random, problem->shape.experts);
    return problem->variation->other_options && expert == IDLE_EXPERT ? 0 : expert;
}

static int64_t expanded_rows(const struct problem *problem) {
    return problem->shape.tokens * problem->shape.topk;
}

// Only the experts that get a row are read.
static void add_expert_weights(struct problem *problem, const char *name, int64_t width,
                               int64_t depth) {
    int64_t experts = problem->shape.experts;
    struct operand *weights =
        problem_add_random(problem, name, USE_READ, PLACE_WEIGHTS, 3 / sqrt((double)depth),
                           AXES(experts, width, depth));
    weights->share = 1 - pow(1 - 1 / (double)experts, (double)expanded_rows(problem));
}

static void make_topk_softmax(struct problem *problem) {
    const int64_t *rows = AXES(problem->shape.tokens, problem->shape.topk);
    problem_add(problem, "topk_weights", USE_WRITE, ELEMENT_F32, PLACE_ROWS, rows);
    problem_add(problem, "topk_ids", USE_WRITE, ELEMENT_I32, PLACE_ROWS, rows);
    add_logits(problem, "gating_output");
}

static ixb_status call_topk_softmax(const struct problem *problem, const ixb_tensor *const *t,
                                    ixb_stream stream) {
    return api.topk_softmax(t[0], t[1], t[2], problem->flag, stream);
}

static const struct edge topk_softmax_edges[] = {
    {.sizes = "tokens=33,experts=256,topk=8"},
    {0},
};

const struct operator_trial trial_topk_softmax = {
    .make = make_topk_softmax,
    .call = call_topk_softmax,
    .edges = topk_softmax_edges,
    .needs_experts = true,
};

static void make_moe_gen_idx(struct problem *problem) {
    int64_t rows = expanded_rows(problem);
    problem_add_indices(problem, "src_dst", USE_WRITE, rows);
    problem_add_indices(problem, "dst_src", USE_WRITE, rows);
    problem_add_indices(problem, "expert_sizes", USE_WRITE, problem->shape.experts);
    struct operand *ids = problem_add_indices(problem, "expert_ids", USE_READ, rows);
    for (int64_t i = 0; i < rows; i++)
        operand_set(ids, i, (double)random_expert(problem));
    problem->slack = 0;
}

static ixb_status call_moe_gen_idx(const struct problem *problem, const ixb_tensor *const *t,
                                   ixb_stream stream) {
    (void)problem;
    return api.moe_gen_idx(t[0], t[1], t[2], t[3], stream);
}

static const struct edge moe_gen_idx_edges[] = {
    {.sizes = "tokens=1,experts=256,topk=8"},
    // Each block sorts more than one tile.
    {.sizes = "tokens=2100,experts=256,topk=8"},
    {0},
};

const struct operator_trial trial_moe_gen_idx = {
    .make = make_moe_gen_idx,
    .call = call_moe_gen_idx,
    .edges = moe_gen_idx_edges,
    .needs_experts = true,
};

static void make_moe_expand_input(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    int64_t rows = expanded_rows(problem);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, AXES(rows, shape->hidden));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 1,
                       AXES(shape->tokens, shape->hidden));
    struct operand *src_dst = NULL;
    if (problem->variation->other_options)
        problem_leave_out(problem);
    else
        src_dst = problem_add_indices(problem, "src_dst", USE_READ, rows);
    struct operand *dst_src = problem_add_indices(problem, "dst_src", USE_READ, rows);
    const int64_t *order = random_order(&problem->arena, &problem->random, rows);
    for (int64_t i = 0; i < rows; i++) {
        operand_set(dst_src, i, (double)order[i]);
        if (src_dst)
            operand_set(src_dst, order[i], (double)i);
    }
    problem->integer = shape->topk;
    problem->slack = 0;
}

static ixb_status call_moe_expand_input(const struct problem *problem, const ixb_tensor *const *t,
                                        ixb_stream stream) {
    return api.moe_expand_input(t[0], t[1], t[2], t[3], problem->integer, stream);
}

static const struct edge moe_expand_input_edges[] = {
    {.sizes = "tokens=5,hidden=2056,topk=8"},
    {0},
};

const struct operator_trial trial_moe_expand_input = {
    .make = make_moe_expand_input,
    .call = call_moe_expand_input,
    .edges = moe_expand_input_edges,
    .needs_experts = true,
};

enum group_gemm_option {
    COUNTS_ON_HOST = 1,
    OWN_GEMM,
    ALWAYS_PLACED, // with dst_src
};

// The device provider's tiled kernel takes a negative count as 0, so the result stays the same.
static void make_idle_count_negative(struct problem *problem) {
    operand_set(&problem->operands[3], IDLE_EXPERT, -1);
}

static void make_group_gemm(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    int64_t rows = expanded_rows(problem);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS,
                AXES(rows, shape->intermediate));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 1, AXES(rows, shape->hidden));
    add_expert_weights(problem, "weights", shape->intermediate, shape->hidden);
    struct operand *counts =
        problem_add_indices(problem, "tokens_per_expert", USE_READ, shape->experts);
    counts->stays_on_host = problem->variation->awkward || problem->option == COUNTS_ON_HOST;
    int64_t *tally = ARENA_NEW(&problem->arena, int64_t, (size_t)shape->experts);
    for (int64_t i = 0; i < rows; i++)
        tally[random_expert(problem)]++;
    for (int64_t i = 0; i < shape->experts; i++)
        operand_set(counts, i, (double)tally[i]);
    if (!problem->variation->other_options && problem->option != ALWAYS_PLACED) {
        problem_leave_out(problem);
        return;
    }
    if (problem->option == OWN_GEMM && !counts->stays_on_host)
        problem->add_ignored_index = make_idle_count_negative;
    struct operand *dst_src = problem_add_indices(problem, "dst_src", USE_READ, rows);
    const int64_t *order = random_order(&problem->arena, &problem->random, rows);
    for (int64_t i = 0; i < rows; i++)
        operand_set(dst_src, i, (double)order[i]);
}

static ixb_status call_group_gemm(const struct problem *problem, const ixb_tensor *const *t,
                                  ixb_stream stream) {
    (void)problem;
    return api.group_gemm(t[0], t[1], t[2], t[3], t[4], stream);
}

static const struct edge group_gemm_edges[] = {
    {.sizes = "tokens=4,hidden=64,intermediate=32,experts=256,topk=8"},
    // Awkward inputs have their counts on the host too, but cuinfer takes none of those.
    {.sizes = "tokens=16,hidden=64,intermediate=32", .option = COUNTS_ON_HOST},
    // Several tiles for each expert.
    {.sizes = "tokens=100,hidden=72,intermediate=72,experts=3", .option = OWN_GEMM},
    // The least work for which the device provider turns to a GEMM library.
    {.sizes = "tokens=64,hidden=1024,intermediate=1024,experts=2",
     .option = ALWAYS_PLACED,
     .is_large = true},
    {0},
};

const struct operator_trial trial_group_gemm = {
    .make = make_group_gemm,
    .call = call_group_gemm,
    .edges = group_gemm_edges,
    .needs_experts = true,
};

static void make_moe_combine_result(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS,
                AXES(shape->tokens, shape->hidden));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 1,
                       AXES(expanded_rows(problem), shape->hidden));
    operand_fill(problem_add(problem, "topk_weights", USE_READ, ELEMENT_F32, PLACE_ROWS,
                             AXES(shape->tokens, shape->topk)),
                 &problem->random, 0.1, 1);
}

static ixb_status call_moe_combine_result(const struct problem *problem, const ixb_tensor *const *t,
                                          ixb_stream stream) {
    (void)problem;
    return api.moe_combine_result(t[0], t[1], t[2], stream);
}

static const struct edge moe_combine_result_edges[] = {
    {.sizes = "tokens=5,hidden=2056,topk=8"},
    {0},
};

const struct operator_trial trial_moe_combine_result = {
    .make = make_moe_combine_result,
    .call = call_moe_combine_result,
    .edges = moe_combine_result_edges,
    .needs_experts = true,
};

static void make_fused_moe_forward(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    const int64_t *rows = AXES(shape->tokens, shape->hidden);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "hidden_states", USE_READ, PLACE_ROWS, 1, rows);
    add_logits(problem, "router_logits");
    add_expert_weights(problem, "w13", 2 * shape->intermediate, shape->hidden);
    add_expert_weights(problem, "w2", shape->hidden, shape->intermediate);
    problem->integer = shape->topk;
    problem->slack = 2;
}

static ixb_status call_fused_moe_forward(const struct problem *problem, const ixb_tensor *const *t,
                                         ixb_stream stream) {
    return api.fused_moe_forward(t[0], t[1], t[2], t[3], t[4], problem->integer, problem->flag,
                                 stream);
}

static const struct edge fused_moe_forward_edges[] = {
    {.sizes = "tokens=4,hidden=64,intermediate=32,experts=256,topk=8"},
    {0},
};

const struct operator_trial trial_fused_moe_forward = {
    .make = make_fused_moe_forward,
    .call = call_fused_moe_forward,
    .edges = fused_moe_forward_edges,
    .has_composed_stage = true,
    .needs_experts = true,
};

static void make_fused_experts(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    const int64_t *rows = AXES(shape->tokens, shape->hidden);
    const int64_t *choices = AXES(shape->tokens, shape->topk);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "hidden_states", USE_READ, PLACE_ROWS, 1, rows);
    add_expert_weights(problem, "w13", 2 * shape->intermediate, shape->hidden);
    add_expert_weights(problem, "w2", shape->hidden, shape->intermediate);
    operand_fill(problem_add(problem, "topk_weights", USE_READ, ELEMENT_F32, PLACE_ROWS, choices),
                 &problem->random, 0.1, 1);
    struct operand *ids =
        problem_add(problem, "topk_ids", USE_READ, ELEMENT_I32, PLACE_DENSE, choices);
    for (int64_t i = 0; i < expanded_rows(problem); i++) {
        bool is_skipped = problem->variation->other_options && i % 3 == 1;
        operand_set(ids, i, (double)(is_skipped ? -1 : random_expert(problem)));
    }
    problem->slack = 2;
}

static ixb_status call_fused_experts(const struct problem *problem, const ixb_tensor *const *t,
                                     ixb_stream stream) {
    (void)problem;
    return api.fused_experts(t[0], t[1], t[2], t[3], t[4], t[5], stream);
}

static const struct edge fused_experts_edges[] = {
    {.sizes = "tokens=4,hidden=64,intermediate=32,experts=256,topk=8"},
    // A prefill, whose routing takes several blocks to sort.
    {.sizes = "tokens=260,hidden=32,intermediate=16,experts=16,topk=8"},
    {0},
};

const struct operator_trial trial_fused_experts = {
    .make = make_fused_experts,
    .call = call_fused_experts,
    .edges = fused_experts_edges,
    .needs_experts = true,
};
