#include "worker/problem.h"

#define OPERATOR_TRIAL_ADDRESS(name) &trial_##name,

const struct operator_trial *operator_trial(enum operator_id op) {
    static const struct operator_trial *const all[] = {IXB_OPERATORS(OPERATOR_TRIAL_ADDRESS)};
    return all[op];
}

void problem_make(struct problem *problem, enum operator_id op, int case_index,
                  const struct input *input) {
    *problem = (struct problem){
        .op = op,
        .case_index = case_index,
        .type = case_type(case_index),
        .shape = input->shape,
        .variation = input->variation,
        .option = input->option,
        .random = input->seed,
        .slack = 1,
    };
    operator_trial(op)->make(problem);
}

struct operand *problem_add(struct problem *problem, const char *name, enum use use,
                            enum element_type type, enum placing placing, const int64_t *shape) {
    struct operand *operand = &problem->operands[problem->count++];
    *operand = (struct operand){.name = name, .use = use, .type = type};
    double elements = 1;
    for (; shape[operand->rank]; operand->rank++) {
        operand->shape[operand->rank] = shape[operand->rank];
        elements *= (double)shape[operand->rank];
    }
    if (elements > 0x1p40)
        arena_exhausted();
    const struct variation *variation = problem->variation;
    int64_t first_row = variation->first_row;
    // Each operand has its own stride, so that swapped strides show.
    int64_t gap = placing == PLACE_DENSE ? 0 : variation->gap * (2 * problem->count - 1);
    if (placing == PLACE_WEIGHTS) {
        first_row = variation->odd_weights;
        gap *= variation->odd_weights;
    }
    // The guard byte makes a large finite number in each float type, so a stray read spoils the
    // result. Each operand has its own, so that a copy from one guard to another shows.
    unsigned char guard = (unsigned char)(0x70 + problem->count);
    operand_lay_out(&problem->arena, operand, first_row, gap, guard);
    return operand;
}

struct operand *problem_add_random(struct problem *problem, const char *name, enum use use,
                                   enum placing placing, double limit, const int64_t *shape) {
    struct operand *operand = problem_add(problem, name, use, problem->type, placing, shape);
    operand_fill(operand, &problem->random, -limit, limit);
    return operand;
}

struct operand *problem_add_indices(struct problem *problem, const char *name, enum use use,
                                    int64_t count) {
    return problem_add(problem, name, use, ELEMENT_I32, PLACE_DENSE, AXES(count));
}

struct operand *problem_add_starts(struct problem *problem, int64_t sequences) {
    struct operand *starts = problem_add_indices(problem, "starts", USE_READ, sequences + 1);
    int64_t empty = problem->variation->other_options && sequences > 1;
    for (int64_t i = 0; i <= sequences; i++) {
        int64_t start = problem->shape.tokens * (i > 1 ? i - empty : i) / (sequences - empty);
        operand_set(starts, i, (double)start);
    }
    return starts;
}

void problem_leave_out(struct problem *problem) {
    problem->count++;
}

double problem_traffic(const struct problem *problem) {
    double bytes = 0;
    for (const struct operand *each = problem->operands; each < problem->operands + problem->count;
         each++)
        bytes += (double)(each->shape[0] * each->row_size * element_size(each->type)) *
                 each->share * (each->use == USE_UPDATE ? 2 : 1);
    return bytes;
}
