// Inputs for the operators that keep a state for each sequence.
#include "core/profile_order.h"
#include "inputs/problem.h"

enum {
    RAGGED_SEQUENCES = 5,
    PADDING_SEQUENCE = 3,
    // In an edge's option: the state is fp32 for the convolution, and key-major for the delta rule.
    OTHER_STATE = 1 << 8,
};

static int64_t sequence_count(const struct problem *problem) {
    if (problem->variation->awkward || problem->variation->other_options)
        return RAGGED_SEQUENCES;
    return problem->shape.tokens > LARGEST_DECODE ? 1 : problem->shape.tokens;
}

// The state, then starts, slots and has_state. One row of the state is nobody's, and slot 0 is
// used.
static struct operand *add_sequences(struct problem *problem, enum element_type type,
                                     const int64_t *state_shape) {
    int64_t count = state_shape[0] - 1;
    struct operand *state =
        problem_add(problem, "state", USE_UPDATE, type, PLACE_WEIGHTS, state_shape);
    operand_fill(state, &problem->random, -1, 1);
    state->share = (double)count / (double)(count + 1);
    problem_add_starts(problem, count);
    struct operand *slots = problem_add_indices(problem, "slots", USE_READ, count);
    struct operand *has_state = problem_add_indices(problem, "has_state", USE_READ, count);
    for (int64_t i = 0; i < count; i++) {
        bool is_padding = problem->variation->other_options && i == PADDING_SEQUENCE;
        operand_set(slots, i, (double)(is_padding ? -1 : count - 1 - i));
        operand_set(has_state, i, i % 3 != 2);
    }
    return state;
}

// The check has the ragged sequences: two with a state, one without, an empty one and padding. As
// in the call, they have one token each on average, or more.
static int64_t shrink_tokens(const struct sequences *sequences, const struct view *rows) {
    if (rows->shape[0] <= sequences->slots.shape[0])
        return RAGGED_SEQUENCES;
    return RAGGED_SEQUENCES + like_count(rows->shape[0], 2 * LIKE_ROWS);
}

// The rest of the option is the number of taps.
static void make_causal_conv1d(struct problem *problem) {
    int64_t channels = problem->shape.hidden;
    int64_t taps = problem->option % OTHER_STATE ? problem->option % OTHER_STATE : 4;
    const int64_t *rows = AXES(problem->shape.tokens, channels);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
    problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 2, rows);
    problem_add_random(problem, "weight", USE_READ, PLACE_WEIGHTS, 1, AXES(channels, taps));
    add_sequences(problem, problem->option & OTHER_STATE ? ELEMENT_F32 : problem->type,
                  AXES(sequence_count(problem) + 1, channels, taps - 1));
    if (problem_takes_next(problem, problem->variation->other_options))
        problem_add_random(problem, "bias", USE_READ, PLACE_WEIGHTS, 1, AXES(channels));
}

static ixb_status call_causal_conv1d(const struct problem *problem, const ixb_tensor *const *t,
                                     ixb_stream stream) {
    return problem->api->causal_conv1d(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], stream);
}

static void shrink_causal_conv1d(const struct op_call *call, struct likeness *like) {
    const struct causal_conv1d_args *args = &call->causal_conv1d;
    const struct sequences *sequences = &args->sequences;
    LIKE_OPERANDS(like, call, &args->output, &args->input, &args->weight, &args->state,
                  &sequences->starts, &sequences->slots, &sequences->has_state, &args->bias);
    like->shape.tokens = shrink_tokens(sequences, &args->input);
    like->shape.hidden =
        like_width(args->input.shape[1], like_room(LIKE_ELEMENTS, like->shape.tokens, 8192));
    like->option = like_least(args->weight.shape[1], 64);
}

// Its channels are the delta rule's queries, keys and values.
static void size_causal_conv1d(struct shape *shape) {
    shape->hidden = 2 * shape->delta_key_heads * shape->delta_key_size +
                    shape->delta_heads * shape->delta_value_size;
}

static const struct edge causal_conv1d_edges[] = {
    {.sizes = "tokens=2,hidden=2048"},
    {.sizes = "tokens=40,hidden=72", .option = 2},
    {.sizes = "tokens=3,hidden=136", .option = OTHER_STATE},
    {.sizes = "tokens=41,hidden=136", .option = OTHER_STATE},
    {0},
};

const struct operator_trial trial_causal_conv1d = {
    .make = make_causal_conv1d,
    .call = call_causal_conv1d,
    .shrink = shrink_causal_conv1d,
    .edges = causal_conv1d_edges,
    .use_delta_sizes = size_causal_conv1d,
};

// The state is not symmetric, so reading it in the wrong order shows even where it is square.
static void make_gated_delta_rule(struct problem *problem) {
    const struct shape *shape = &problem->shape;
    int64_t value_size = shape->delta_value_size ? shape->delta_value_size : shape->head_size;
    const int64_t *keys = AXES(shape->tokens, shape->kv_heads, shape->head_size);
    const int64_t *values = AXES(shape->tokens, shape->heads, value_size);
    const int64_t *gates = AXES(shape->tokens, shape->heads);
    problem->flag = problem_flag(problem);
    problem->real = (problem->flag ? 1 : 0.7) / sqrt((double)shape->head_size);
    // Keys that are not normalised are shorter than 1, or the state would grow without bound.
    double limit = problem->flag ? 1 : 1.5 / sqrt((double)shape->head_size);
    problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, values);
    problem_add_random(problem, "query", USE_READ, PLACE_ROWS, 1, keys);
    problem_add_random(problem, "key", USE_READ, PLACE_ROWS, limit, keys);
    problem_add_random(problem, "value", USE_READ, PLACE_ROWS, 4, values);
    operand_fill(problem_add(problem, "g", USE_READ, ELEMENT_F32, PLACE_ROWS, gates),
                 &problem->random, -0.2, 0);
    operand_fill(problem_add(problem, "beta", USE_READ, problem->type, PLACE_ROWS, gates),
                 &problem->random, 0.1, 1);
    struct operand *state = add_sequences(
        problem, ELEMENT_F32,
        AXES(sequence_count(problem) + 1, shape->heads, value_size, shape->head_size));
    if (problem->like ? problem->like->forms[state - problem->operands].traits & FORM_KEY_MAJOR
                      : problem->option & OTHER_STATE) {
        state->strides[2] = 1;
        state->strides[3] = value_size;
    }
    problem->slack = 2;
}

static ixb_status call_gated_delta_rule(const struct problem *problem, const ixb_tensor *const *t,
                                        ixb_stream stream) {
    return problem->api->gated_delta_rule(t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7], t[8],
                                          t[9], problem->real, problem->flag, stream);
}

static void shrink_gated_delta_rule(const struct op_call *call, struct likeness *like) {
    const struct gated_delta_rule_args *args = &call->gated_delta_rule;
    const struct sequences *sequences = &args->sequences;
    LIKE_OPERANDS(like, call, &args->output, &args->query, &args->key, &args->value, &args->g,
                  &args->beta, &args->state, &sequences->starts, &sequences->slots,
                  &sequences->has_state);
    struct shape *shape = &like->shape;
    shape->tokens = shrink_tokens(sequences, &args->query);
    shape->head_size = args->key.shape[2];
    shape->delta_value_size = like_width(args->value.shape[2], 256);
    int64_t heads = like_room(LIKE_ELEMENTS / 2, shape->head_size * shape->delta_value_size, 4);
    int64_t group = like_least(args->value.shape[1] / args->key.shape[1], 2);
    shape->kv_heads = like_least(args->key.shape[1], heads > 2 ? 2 : 1);
    shape->heads = shape->kv_heads * group;
    like->flag = args->normalize;
}

static void size_gated_delta_rule(struct shape *shape) {
    shape->heads = shape->delta_heads;
    shape->kv_heads = shape->delta_key_heads;
    shape->head_size = shape->delta_key_size;
}

static const struct edge gated_delta_rule_edges[] = {
    // Several chunks.
    {.sizes = "tokens=150,heads=2,kv_heads=1,head_size=128"},
    {.sizes = "tokens=7,delta_heads=2,delta_key_heads=2,delta_key_size=32,delta_value_size=40"},
    {.sizes = "tokens=3,heads=2,kv_heads=1,head_size=128", .option = OTHER_STATE},
    {.sizes = "tokens=35,delta_heads=2,delta_key_heads=1,delta_key_size=32,delta_value_size=24",
     .option = OTHER_STATE},
    {0},
};

const struct operator_trial trial_gated_delta_rule = {
    .make = make_gated_delta_rule,
    .call = call_gated_delta_rule,
    .shrink = shrink_gated_delta_rule,
    .has_products = true,
    .edges = gated_delta_rule_edges,
    .use_delta_sizes = size_gated_delta_rule,
};
