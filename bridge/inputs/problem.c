#include "inputs/problem.h"

#define OPERATOR_TRIAL_ADDRESS(name) &trial_##name,

const struct operator_trial *operator_trial(enum operator_id op) {
    static const struct operator_trial *const all[] = {IXB_OPERATORS(OPERATOR_TRIAL_ADDRESS)};
    return all[op];
}

// For a call whose first two tensors, its output and its input, are the same.
static void start_output_as_input(struct problem *problem) {
    struct operand *output = &problem->operands[0];
    const struct operand *input = &problem->operands[1];
    output->use = USE_UPDATE;
    for (int64_t i = 0; i < input->shape[0] * input->row_size; i++)
        operand_set(output, i, operand_get(input, input->before, i));
}

void problem_make(struct problem *problem, const struct entry_points *operators,
                  enum operator_id op, int case_index, const struct input *input) {
    *problem = (struct problem){
        .api = operators,
        .op = op,
        .case_index = case_index,
        .type = case_type(case_index),
        .shape = input->shape,
        .variation = input->variation,
        .option = input->option,
        .like = input->like,
        .random = input->seed,
        .slack = 1,
    };
    operator_trial(op)->make(problem);
    if (problem->like && problem->like->in_place)
        start_output_as_input(problem);
}

static struct placement placement_in_trial(const struct problem *problem, enum placing placing) {
    const struct variation *variation = problem->variation;
    // Each operand has its own stride, so that swapped strides show.
    int64_t gap = placing == PLACE_DENSE ? 0 : variation->gap * (2 * problem->count - 1);
    if (placing == PLACE_WEIGHTS)
        return (struct placement){variation->odd_weights, gap * variation->odd_weights, 0};
    return (struct placement){variation->first_row, gap, 0};
}

static struct placement placement_like(const struct problem *problem, struct operand *operand) {
    const struct operand_form *form = &problem->like->forms[problem->count - 1];
    operand->stays_on_host = form->traits & FORM_ON_HOST;
    operand->is_transposed = form->traits & FORM_TRANSPOSED;
    if (form->traits & FORM_FP32)
        operand->type = ELEMENT_F32;
    struct placement placement = {.misalignment = form->misalignment};
    if (form->traits & FORM_STRIDED) {
        int64_t size = element_size(operand->type);
        int64_t row_bytes = size;
        for (int axis = 1; axis < operand->rank; axis++)
            row_bytes *= operand->shape[axis];
        int64_t to_boundary = FORM_ALIGNMENT - row_bytes % FORM_ALIGNMENT;
        int64_t own = (int64_t)FORM_ALIGNMENT * problem->count;
        placement.gap = (to_boundary + own + form->row_misalignment) / size;
    }
    return placement;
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
    struct placement placement =
        problem->like ? placement_like(problem, operand) : placement_in_trial(problem, placing);
    // The guard byte makes a large finite number in each float type, so a stray read spoils the
    // result. Each operand has its own, so that a copy from one guard to another shows.
    unsigned char guard = (unsigned char)(0x70 + problem->count);
    operand_lay_out(&problem->arena, operand, placement, guard);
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

bool problem_takes_next(struct problem *problem, bool in_trial) {
    bool is_given =
        problem->like ? !(problem->like->forms[problem->count].traits & FORM_ABSENT) : in_trial;
    problem->count += !is_given;
    return is_given;
}

bool problem_flag(const struct problem *problem) {
    return problem->like ? problem->like->flag : !problem->variation->other_options;
}

double problem_traffic(const struct problem *problem) {
    double bytes = 0;
    for (const struct operand *each = problem->operands; each < problem->operands + problem->count;
         each++)
        bytes += (double)(each->shape[0] * each->row_size * element_size(each->type)) *
                 each->share * (each->use == USE_UPDATE ? 2 : 1);
    return bytes;
}
