#include "inputs/moe.h"

// The winners' logits differ in every float type, since the order of ties is the provider's own.
void add_logits(struct problem *problem, const char *name) {
    const struct shape *shape = &problem->shape;
    struct operand *logits = problem_add(problem, name, USE_READ, problem->type, PLACE_ROWS,
                                         AXES(shape->tokens, shape->experts));
    double base = problem->option == LARGE_LOGITS ? 96 : 0; // whose exp overflows fp32
    operand_fill(logits, &problem->random, base - 3, base - (base > 0));
    int64_t sixteenths = shape->topk > 16 && base == 0 ? 1 : 8;
    for (int64_t token = 0; token < shape->tokens; token++) {
        struct arena arena = {0};
        const int64_t *winners = random_order(&arena, &problem->random, shape->experts);
        for (int64_t rank = 0; rank < shape->topk; rank++)
            operand_set(logits, token * shape->experts + winners[rank],
                        base + (double)((rank + 1) * sixteenths) / 16);
        arena_release(&arena);
    }
    problem->flag = problem_flag(problem);
}

int64_t random_expert(struct problem *problem) {
    int64_t expert = random_below(&problem->random, problem->shape.experts);
    bool has_idle =
        problem->variation->other_options && (!problem->like || problem->shape.experts > 2);
    return has_idle && expert == IDLE_EXPERT ? 0 : expert;
}

int64_t expanded_rows(const struct problem *problem) {
    return problem->shape.tokens * problem->shape.topk;
}

// Only the experts that get a row are read.
void add_expert_weights(struct problem *problem, const char *name, int64_t width, int64_t depth) {
    int64_t experts = problem->shape.experts;
    struct operand *weights =
        problem_add_random(problem, name, USE_READ, PLACE_WEIGHTS, 3 / sqrt((double)depth),
                           AXES(experts, width, depth));
    weights->share = 1 - pow(1 - 1 / (double)experts, (double)expanded_rows(problem));
}

void add_expert_ids(struct problem *problem, bool skips) {
    struct operand *ids = problem_add(problem, "topk_ids", USE_READ, ELEMENT_I32, PLACE_DENSE,
                                      AXES(problem->shape.tokens, problem->shape.topk));
    for (int64_t i = 0; i < expanded_rows(problem); i++)
        operand_set(ids, i, (double)(skips && i % 3 == 1 ? -1 : random_expert(problem)));
}

enum {
    MOST_ENTRIES = 4096 // unless that is fewer than ROWS_AN_EXPERT for each expert
};

// Kernels are chosen by the rows in all, and by the rows for each expert. This is the most rows for
// which both lie under the same powers of two as the call's.
int64_t shrink_entries(int64_t entries, int64_t experts, int64_t kept_experts) {
    int64_t for_experts = kept_experts;
    for (int64_t real = experts; real < entries; real *= 2)
        for_experts *= 2;
    for (int64_t real = experts; real / 2 >= entries; real /= 2)
        for_experts = (for_experts + 1) / 2;
    // A kernel may round the rows for each expert down before it compares them.
    int64_t each = entries / experts;
    if (each > 1 && each == like_power(each) && entries > each * experts)
        for_experts = (each + 1) * kept_experts - 1;
    int64_t most = ROWS_AN_EXPERT * kept_experts;
    most = most < MOST_ENTRIES ? MOST_ENTRIES : most;
    return like_least(like_least(like_power(entries), for_experts), most);
}

void shrink_weights(const struct op_call *call, struct shape *shape, int64_t rows, int64_t matrices,
                    int64_t width, int64_t depth) {
    int64_t bytes_each = matrices * shape->experts * element_size(call->type);
    int64_t area = like_least(like_room(LIKE_WEIGHT_BYTES, bytes_each, 1 << 18),
                              like_room(LIKE_PRODUCTS, matrices * rows, 1 << 18));
    int64_t side = 32;
    while (4 * side * side <= area)
        side *= 2;
    shape->intermediate = like_width(width, side);
    shape->hidden = like_width(depth, area / side > side ? area / side : side);
}
