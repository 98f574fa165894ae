// Inputs for the steps of the mixture-of-experts layer.
#include "device/entries.h"
#include "inputs/moe.h"

static void make_topk_softmax(struct problem *problem) {
    const int64_t *rows = AXES(problem->shape.tokens, problem->shape.topk);
    problem_add(problem, "topk_weights", USE_WRITE, ELEMENT_F32, PLACE_ROWS, rows);
    problem_add(problem, "topk_ids", USE_WRITE, ELEMENT_I32, PLACE_ROWS, rows);
    add_logits(problem, "gating_output");
}

static ixb_status call_topk_softmax(const struct problem *problem, const ixb_tensor *const *t,
                                    ixb_stream stream) {
    return problem->api->topk_softmax(t[0], t[1], t[2], problem->flag, stream);
}

static void shrink_topk_softmax(const struct op_call *call, struct likeness *like) {
    const struct topk_softmax_args *args = &call->topk_softmax;
    LIKE_OPERANDS(like, call, &args->weights, &args->ids, &args->gating);
    struct shape *shape = &like->shape;
    shape->experts = like_width(args->gating.shape[1], INT64_C(4) * MOST_EXPERTS);
    shape->topk = like_least(args->ids.shape[1], MOST_CHOICES);
    shape->tokens =
        like_count(args->gating.shape[0], like_room(LIKE_ELEMENTS / 4, shape->experts, LIKE_ROWS));
    like->flag = args->renormalize;
}

static bool enlarge_logits(struct likeness *like) {
    like->option = LARGE_LOGITS;
    return true;
}

static const struct edge topk_softmax_edges[] = {
    {.sizes = "tokens=33,experts=256,topk=8"},
    {0},
};

const struct operator_trial trial_topk_softmax = {
    .make = make_topk_softmax,
    .call = call_topk_softmax,
    .shrink = shrink_topk_softmax,
    .second_input = enlarge_logits,
    .large_values = LARGE_LOGITS,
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
    return problem->api->moe_gen_idx(t[0], t[1], t[2], t[3], stream);
}

static void shrink_moe_gen_idx(const struct op_call *call, struct likeness *like) {
    const struct moe_gen_idx_args *args = &call->moe_gen_idx;
    LIKE_OPERANDS(like, call, &args->src_dst, &args->dst_src, &args->expert_sizes,
                  &args->expert_ids);
    int64_t entries = args->expert_ids.shape[0];
    like->shape.tokens = like_count(entries ? entries : 1, 1 << 15);
    like->shape.topk = 1;
    like->shape.experts = like_width(args->expert_sizes.shape[0], INT64_C(4) * MOST_EXPERTS);
    like->flag = args->may_skip;
}

static void make_sorting_stage(const struct problem *problem, const ixb_tensor *const *t,
                               struct op_call *call) {
    (void)t;
    call->moe_gen_idx.may_skip = problem->like->flag;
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
    .shrink = shrink_moe_gen_idx,
    .make_stage = make_sorting_stage,
    .edges = moe_gen_idx_edges,
    .needs_experts = true,
};

// `rows` has one for each token.
static void shrink_expansion(struct shape *shape, const struct view *rows, int64_t topk) {
    shape->topk = like_least(topk, MOST_CHOICES);
    shape->hidden = like_width(rows->shape[1], like_room(LIKE_ELEMENTS / 2, shape->topk, 8192));
    shape->tokens = like_count(rows->shape[0],
                               like_room(LIKE_ELEMENTS, shape->topk * shape->hidden, LIKE_ROWS));
}

static void make_moe_expand_input(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    int64_t rows = expanded_rows(problem);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, AXES(rows, shape->hidden));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 1,
                       AXES(shape->tokens, shape->hidden));
    struct operand *src_dst = NULL;
    if (problem_takes_next(problem, !problem->variation->other_options))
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
    return problem->api->moe_expand_input(t[0], t[1], t[2], t[3], problem->integer, stream);
}

static void shrink_moe_expand_input(const struct op_call *call, struct likeness *like) {
    const struct moe_expand_input_args *args = &call->moe_expand_input;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->src_dst, &args->dst_src);
    shrink_expansion(&like->shape, &args->input, args->topk);
}

static const struct edge moe_expand_input_edges[] = {
    {.sizes = "tokens=5,hidden=2056,topk=8"},
    {0},
};

const struct operator_trial trial_moe_expand_input = {
    .make = make_moe_expand_input,
    .call = call_moe_expand_input,
    .shrink = shrink_moe_expand_input,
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
    counts->stays_on_host |= problem->variation->awkward || problem->option == COUNTS_ON_HOST;
    int64_t *tally = ARENA_NEW(&problem->arena, int64_t, (size_t)shape->experts);
    for (int64_t i = 0; i < rows; i++)
        tally[random_expert(problem)]++;
    for (int64_t i = 0; i < shape->experts; i++)
        operand_set(counts, i, (double)tally[i]);
    if (!problem_takes_next(problem,
                            problem->variation->other_options || problem->option == ALWAYS_PLACED))
        return;
    if (problem->option == OWN_GEMM && !counts->stays_on_host)
        problem->add_ignored_index = make_idle_count_negative;
    struct operand *dst_src = problem_add_indices(problem, "dst_src", USE_READ, rows);
    const int64_t *order = random_order(&problem->arena, &problem->random, rows);
    for (int64_t i = 0; i < rows; i++)
        operand_set(dst_src, i, (double)order[i]);
}

static ixb_status call_group_gemm(const struct problem *problem, const ixb_tensor *const *t,
                                  ixb_stream stream) {
    return problem->api->group_gemm(t[0], t[1], t[2], t[3], t[4], stream);
}

static void shrink_group_gemm(const struct op_call *call, struct likeness *like) {
    const struct group_gemm_args *args = &call->group_gemm;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weights, &args->counts,
                  &args->dst_src);
    struct shape *shape = &like->shape;
    int64_t rows = args->input.shape[0];
    int64_t experts = args->weights.shape[0];
    int64_t width = args->weights.shape[1];
    int64_t depth = args->weights.shape[2];
    shape->topk = 1;
    like->flag = args->may_skip;
    if (!device_library_pays(DEVICE_PORTABLE, call->type, rows, experts, width, depth)) {
        shape->experts = like_least(experts, MOST_EXPERTS);
        shape->tokens = shrink_entries(rows, experts, shape->experts);
        shrink_weights(call, shape, shape->tokens, 1, width, depth);
        return;
    }
    shape->experts = like_least(experts, 2);
    shape->intermediate = like_width(width, 512);
    shape->hidden = like_width(depth, 512);
    shape->tokens = ROWS_AN_EXPERT * shape->experts;
    // A very narrow product would need more rows than a check has room for.
    while (shape->tokens * (shape->intermediate + shape->hidden) < 16 * LIKE_ELEMENTS &&
           !device_library_pays(DEVICE_PORTABLE, call->type, shape->tokens, shape->experts,
                                shape->intermediate, shape->hidden))
        shape->tokens += shape->tokens / 4;
}

static void make_product_stage(const struct problem *problem, const ixb_tensor *const *t,
                               struct op_call *call) {
    (void)t;
    call->group_gemm.may_skip = problem->like->flag;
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
    .shrink = shrink_group_gemm,
    .make_stage = make_product_stage,
    .has_products = true,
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
    if (problem_takes_next(problem, false))
        add_expert_ids(problem, true);
}

static ixb_status call_moe_combine_result(const struct problem *problem, const ixb_tensor *const *t,
                                          ixb_stream stream) {
    return problem->api->moe_combine_result(t[0], t[1], t[2], stream);
}

static void shrink_moe_combine_result(const struct op_call *call, struct likeness *like) {
    const struct moe_combine_result_args *args = &call->moe_combine_result;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weights, &args->ids);
    shrink_expansion(&like->shape, &args->output, args->weights.shape[1]);
    like->shape.experts = 8;
}

static void make_combining_stage(const struct problem *problem, const ixb_tensor *const *t,
                                 struct op_call *call) {
    struct moe_combine_result_args *args = &call->moe_combine_result;
    if (t[3])
        args->ids = view_matrix(t[3]->data, ELEMENT_I32, args->weights.on_host,
                                problem->shape.tokens, problem->shape.topk);
    args->experts = problem->shape.experts;
}

static const struct edge moe_combine_result_edges[] = {
    {.sizes = "tokens=5,hidden=2056,topk=8"},
    {0},
};

const struct operator_trial trial_moe_combine_result = {
    .make = make_moe_combine_result,
    .call = call_moe_combine_result,
    .shrink = shrink_moe_combine_result,
    .make_stage = make_combining_stage,
    .edges = moe_combine_result_edges,
    .needs_experts = true,
};
