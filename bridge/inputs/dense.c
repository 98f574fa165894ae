// Inputs for the operators that work row by row.
#include "core/wide_product.h"
#include "inputs/problem.h"

#include <inttypes.h>

enum {
    WIDEST_ROW = 32768, // of the first-call check, which keeps a narrower row whole
};

// Returns the rows' width.
static int64_t shrink_rows(struct likeness *like, const struct view *rows) {
    int64_t width = like_width(rows->shape[1], WIDEST_ROW);
    like->shape.tokens = like_count(rows->shape[0], like_room(LIKE_ELEMENTS, width, LIKE_ROWS));
    return width;
}

static void make_silu_and_mul(struct problem *problem) {
    int64_t tokens = problem->shape.tokens;
    int64_t width = problem->shape.intermediate;
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, AXES(tokens, width));
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 4, AXES(tokens, 2 * width));
}

static ixb_status call_silu_and_mul(const struct problem *problem, const ixb_tensor *const *t,
                                    ixb_stream stream) {
    return problem->api->silu_and_mul(t[0], t[1], stream);
}

static void shrink_silu_and_mul(const struct op_call *call, struct likeness *like) {
    const struct silu_and_mul_args *args = &call->silu_and_mul;
    LIKE_OPERANDS(like, call, &args->output, &args->input);
    like->shape.intermediate = shrink_rows(like, &args->output);
}

static const struct edge silu_and_mul_edges[] = {
    // A row takes several blocks.
    {.sizes = "tokens=5,intermediate=4104"},
    {0},
};

const struct operator_trial trial_silu_and_mul = {
    .make = make_silu_and_mul,
    .call = call_silu_and_mul,
    .shrink = shrink_silu_and_mul,
    .edges = silu_and_mul_edges,
};

enum norm_option {
    FP32_INPUT = 1,
    LARGE_VALUES, // as real activations have: their squares overflow fp16
};

static double norm_input_limit(const struct problem *problem) {
    return problem->option == LARGE_VALUES ? 1000 : 1;
}

static bool enlarge_norm_input(struct likeness *like) {
    like->option = LARGE_VALUES;
    like->shape.tokens = like_least(like->shape.tokens, 2);
    return true;
}

// The usual eps is too small to show whether it was used.
static void add_norm_weight(struct problem *problem) {
    problem_add_random(problem, "weight", USE_READ, PLACE_WEIGHTS, 2, AXES(problem->shape.hidden));
    problem->real = problem->variation->other_options ? 0.5 : 1e-6;
}

static const struct edge norm_edges[] = {
    // A row too long for the registers, so that the kernel reads it twice.
    {.sizes = "tokens=3,hidden=8200"},
    {0},
};

static void add_norm_operands(struct problem *problem, enum element_type input_type) {
    const int64_t *rows = AXES(problem->shape.tokens, problem->shape.hidden);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    operand_fill(problem_add(problem, "input", USE_READ, input_type, PLACE_ROWS, rows),
                 &problem->random, -norm_input_limit(problem), norm_input_limit(problem));
    add_norm_weight(problem);
}

static void make_rms_norm(struct problem *problem) {
    add_norm_operands(problem, problem->type);
}

static ixb_status call_rms_norm(const struct problem *problem, const ixb_tensor *const *t,
                                ixb_stream stream) {
    return problem->api->rms_norm(t[0], t[1], t[2], problem->real, stream);
}

static void shrink_rms_norm(const struct op_call *call, struct likeness *like) {
    const struct rms_norm_args *args = &call->rms_norm;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weight);
    like->shape.hidden = shrink_rows(like, &args->input);
    like->in_place = args->output.data == args->input.data;
}

const struct operator_trial trial_rms_norm = {
    .make = make_rms_norm,
    .call = call_rms_norm,
    .shrink = shrink_rms_norm,
    .second_input = enlarge_norm_input,
    .large_values = LARGE_VALUES,
    .edges = norm_edges,
};

static void make_fused_add_rms_norm(struct problem *problem) {
    const int64_t *rows = AXES(problem->shape.tokens, problem->shape.hidden);
    problem_add_random(problem, "input", USE_UPDATE, PLACE_ROWS, norm_input_limit(problem), rows);
    problem_add_random(problem, "residual", USE_UPDATE, PLACE_ROWS, 0.75, rows);
    add_norm_weight(problem);
}

static ixb_status call_fused_add_rms_norm(const struct problem *problem, const ixb_tensor *const *t,
                                          ixb_stream stream) {
    return problem->api->fused_add_rms_norm(t[0], t[1], t[2], problem->real, stream);
}

static void shrink_fused_add_rms_norm(const struct op_call *call, struct likeness *like) {
    const struct fused_add_rms_norm_args *args = &call->fused_add_rms_norm;
    LIKE_OPERANDS(like, call, &args->input, &args->residual, &args->weight);
    like->shape.hidden = shrink_rows(like, &args->input);
}

const struct operator_trial trial_fused_add_rms_norm = {
    .make = make_fused_add_rms_norm,
    .call = call_fused_add_rms_norm,
    .shrink = shrink_fused_add_rms_norm,
    .second_input = enlarge_norm_input,
    .large_values = LARGE_VALUES,
    .edges = norm_edges,
};

static void make_gated_rms_norm(struct problem *problem) {
    add_norm_operands(problem, problem->option == FP32_INPUT ? ELEMENT_F32 : problem->type);
    problem_add_random(problem, "gate", USE_READ, PLACE_ROWS, 4,
                       AXES(problem->shape.tokens, problem->shape.hidden));
}

static ixb_status call_gated_rms_norm(const struct problem *problem, const ixb_tensor *const *t,
                                      ixb_stream stream) {
    return problem->api->gated_rms_norm(t[0], t[1], t[3], t[2], problem->real, stream);
}

static void shrink_gated_rms_norm(const struct op_call *call, struct likeness *like) {
    const struct gated_rms_norm_args *args = &call->gated_rms_norm;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weight, &args->gate);
    like->shape.hidden = shrink_rows(like, &args->input);
    like->in_place = args->output.data == args->input.data;
}

// A delta net has a row for each head.
static void size_gated_rms_norm(struct shape *shape) {
    shape->tokens *= shape->delta_heads;
    shape->hidden = shape->delta_value_size;
}

static const struct edge gated_rms_norm_edges[] = {
    {.sizes = "tokens=3,hidden=8200"},
    {.sizes = "tokens=70,hidden=128"},
    {.sizes = "tokens=9,hidden=128", .option = FP32_INPUT},
    {.sizes = "tokens=2,hidden=8200", .option = FP32_INPUT},
    {0},
};

const struct operator_trial trial_gated_rms_norm = {
    .make = make_gated_rms_norm,
    .call = call_gated_rms_norm,
    .shrink = shrink_gated_rms_norm,
    .second_input = enlarge_norm_input,
    .large_values = LARGE_VALUES,
    .edges = gated_rms_norm_edges,
    .use_delta_sizes = size_gated_rms_norm,
};

static void make_gemma_rms_norm(struct problem *problem) {
    make_rms_norm(problem);
    if (problem_takes_next(problem,
                           problem->variation->awkward == problem->variation->other_options))
        problem_add_random(problem, "residual", USE_UPDATE, PLACE_ROWS, 0.75,
                           AXES(problem->shape.tokens, problem->shape.hidden));
}

static ixb_status call_gemma_rms_norm(const struct problem *problem, const ixb_tensor *const *t,
                                      ixb_stream stream) {
    return problem->api->gemma_rms_norm(t[0], t[1], t[2], problem->real, t[3], stream);
}

static void shrink_gemma_rms_norm(const struct op_call *call, struct likeness *like) {
    const struct gemma_rms_norm_args *args = &call->gemma_rms_norm;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weight, &args->residual);
    like->shape.hidden = shrink_rows(like, &args->input);
    like->in_place = args->output.data == args->input.data;
}

const struct operator_trial trial_gemma_rms_norm = {
    .make = make_gemma_rms_norm,
    .call = call_gemma_rms_norm,
    .shrink = shrink_gemma_rms_norm,
    .second_input = enlarge_norm_input,
    .large_values = LARGE_VALUES,
    .edges = norm_edges,
};

static void make_linear(struct problem *problem) {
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
    if (problem_takes_next(problem, problem->variation->other_options))
        problem_add_random(problem, "bias", USE_READ, PLACE_WEIGHTS, 1, AXES(width));
}

static ixb_status call_linear(const struct problem *problem, const ixb_tensor *const *t,
                              ixb_stream stream) {
    return problem->api->linear(t[0], t[1], t[2], t[3], stream);
}

static void shrink_linear(const struct op_call *call, struct likeness *like) {
    const struct linear_args *args = &call->linear;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weight, &args->bias);
    struct shape *shape = &like->shape;
    int64_t width = args->weight.shape[0];
    shape->tokens = like_count(args->input.shape[0], LIKE_ROWS);
    shape->intermediate = like_width(width, 256);
    shape->hidden = like_width(args->weight.shape[1],
                               like_room(LIKE_PRODUCTS, shape->tokens * shape->intermediate, 2048));
    if (width > WIDEST_LIBRARY_PRODUCT)
        shape->vocabulary = WIDEST_LIBRARY_PRODUCT + shape->intermediate;
}

// A product this wide is cut into pieces, and libraries have been wrong there.
static bool widen_linear(struct likeness *like) {
    struct shape *shape = &like->shape;
    shape->tokens = shape->tokens > 1 ? 2 : 1;
    shape->hidden = (shape->hidden - 1) % 8 + 1;
    shape->intermediate = shape->vocabulary;
    return shape->vocabulary > 0;
}

// The depth is cut, since a model's whole matrix would take gigabytes.
static const char *widest_product(struct arena *arena, const struct shape *shape) {
    if (!shape->vocabulary)
        return NULL;
    int64_t depth = shape->hidden < 256 ? shape->hidden : 256;
    return arena_printf(arena, "hidden=%" PRId64 ",intermediate=%" PRId64, depth,
                        shape->vocabulary);
}

static const struct edge linear_edges[] = {
    {.sizes = "tokens=5,hidden=8200,intermediate=24"},
    // An odd number of rows, for the candidate that splits the last one off.
    {.sizes = "tokens=11,hidden=72,intermediate=40"},
    // The width of a large vocabulary, at which cuBLAS gave NaN on a real card.
    {.sizes = "tokens=2,hidden=32,intermediate=248320", .is_large = true},
    {.sizes = "tokens=1,hidden=32,intermediate=196608", .is_large = true},
    {0},
};

const struct operator_trial trial_linear = {
    .make = make_linear,
    .call = call_linear,
    .shrink = shrink_linear,
    .second_input = widen_linear,
    .has_products = true,
    .edges = linear_edges,
    .largest = widest_product,
};
