// Inputs for the operators that run several steps of the mixture-of-experts layer in one call.
#include "inputs/moe.h"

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
    return problem->api->fused_moe_forward(t[0], t[1], t[2], t[3], t[4], problem->integer,
                                           problem->flag, stream);
}

static const struct edge fused_moe_forward_edges[] = {
    {.sizes = "tokens=4,hidden=64,intermediate=32,experts=256,topk=8"},
    {0},
};

const struct operator_trial trial_fused_moe_forward = {
    .make = make_fused_moe_forward,
    .call = call_fused_moe_forward,
    .edges = fused_moe_forward_edges,
    .has_products = true,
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
    add_expert_ids(problem,
                   problem->like ? problem->like->flag : problem->variation->other_options);
    problem->slack = 2;
}

static ixb_status call_fused_experts(const struct problem *problem, const ixb_tensor *const *t,
                                     ixb_stream stream) {
    return problem->api->fused_experts(t[0], t[1], t[2], t[3], t[4], t[5], stream);
}

static void shrink_fused_experts(const struct op_call *call, struct likeness *like) {
    const struct fused_experts_args *args = &call->fused_experts;
    LIKE_OPERANDS(like, call, &args->output, &args->hidden, &args->w13, &args->w2, &args->weights,
                  &args->ids);
    struct shape *shape = &like->shape;
    int64_t tokens = args->ids.shape[0];
    int64_t experts = args->w2.shape[0];
    shape->experts = like_least(experts, MOST_EXPERTS);
    shape->topk = like_least(args->ids.shape[1], MOST_CHOICES);
    shape->tokens =
        tokens <= 4 ? tokens
                    : shrink_entries(tokens * shape->topk, experts, shape->experts) / shape->topk;
    shape->tokens += shape->tokens == 0;
    shrink_weights(call, shape, shape->tokens * shape->topk, 3, args->w2.shape[2],
                   args->w2.shape[1]);
    like->flag = args->may_skip;
    like->in_place = args->output.data == args->hidden.data;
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
    .shrink = shrink_fused_experts,
    .has_products = true,
    .edges = fused_experts_edges,
    .needs_experts = true,
};
