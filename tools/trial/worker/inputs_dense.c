// Inputs for the operators that work row by row.
#include "worker/problem.h"

void make_silu_and_mul(struct problem *problem) {
    int64_t tokens = problem->shape.tokens;
    int64_t width = problem->shape.intermediate;
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, AXES(tokens, width));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 4, AXES(tokens, 2 * width));
}

// The usual eps is too small to show whether it was used.
static void add_norm_weight(struct problem *problem) {
    problem_add_random(problem, "weight", USE_READ, PLACE_WEIGHTS, 2, AXES(problem->shape.hidden));
    problem->real = problem->variation->other_options ? 0.5 : 1e-6;
}

void make_rms_norm(struct problem *problem) {
    const int64_t *rows = AXES(problem->shape.tokens, problem->shape.hidden);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 1, rows);
    add_norm_weight(problem);
}

void make_fused_add_rms_norm(struct problem *problem) {
    const int64_t *rows = AXES(problem->shape.tokens, problem->shape.hidden);
    problem_add_random(problem, "input", USE_UPDATE, PLACE_ROWS, 1, rows);
    problem_add_random(problem, "residual", USE_UPDATE, PLACE_ROWS, 0.75, rows);
    add_norm_weight(problem);
}

void make_linear(struct problem *problem) {
    // One input has a single row, which the vendor has a function of its own for.
    bool one_row = problem->variation->gap && !problem->variation->other_options &&
                   !problem->variation->awkward;
    int64_t tokens = one_row ? 1 : problem->shape.tokens;
    int64_t depth = problem->shape.hidden;
    int64_t width = problem->shape.intermediate;
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, AXES(tokens, width));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 1, AXES(tokens, depth));
    problem_add_random(problem, "weight", USE_READ, PLACE_WEIGHTS, 3 / sqrt((double)depth),
                       AXES(width, depth));
    if (problem->variation->other_options)
        problem_add_random(problem, "bias", USE_READ, PLACE_WEIGHTS, 1, AXES(width));
    else
        problem_leave_out(problem);
}
