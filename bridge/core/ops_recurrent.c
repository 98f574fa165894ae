/* The entry points that carry a state from call to call: the two halves of a gated delta net. */
#include "core/check_indices.h"

#include <inttypes.h>

static void take_sequences(struct check *check, struct sequences *sequences,
                           const ixb_tensor *starts, const ixb_tensor *slots,
                           const ixb_tensor *has_state, int64_t tokens) {
    int64_t count = check_take_starts(check, &sequences->starts, starts, tokens);
    check_take(check, &sequences->slots, "slots", slots, INT32 | RANK(1));
    check_take(check, &sequences->has_state, "has_state", has_state, INT32 | RANK(1));
    check_extent(check, &sequences->slots, 0, count, "one fewer than starts has");
    check_extent(check, &sequences->has_state, 0, count, "one fewer than starts has");
}

static ixb_status finish(struct check *check, const struct sequences *sequences,
                         const struct view *state, int64_t tokens) {
    check_not_empty(check, state);
    check_starts(check, &sequences->starts, tokens);
    check_slots(check, sequences, state->shape[0]);
    return check_finish(check, tokens > 0);
}

ixb_status ixb_causal_conv1d(const ixb_tensor *output, const ixb_tensor *input,
                             const ixb_tensor *weight, const ixb_tensor *state,
                             const ixb_tensor *starts, const ixb_tensor *slots,
                             const ixb_tensor *has_state, const ixb_tensor *bias,
                             ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_causal_conv1d, stream);
    struct causal_conv1d_args *args = &check.call.causal_conv1d;
    check_take(&check, &args->input, "input", input, CALL_TYPE | RANK(2));
    check_take(&check, &args->output, "output", output, CALL_TYPE | RANK(2) | WRITTEN);
    check_take(&check, &args->weight, "weight", weight, CALL_TYPE | RANK(2));
    if (args->weight.shape[1] == 1)
        check_fail(&check, IXB_INVALID_ARGUMENT, "weight has 1 column, but needs at least 2");
    check_take(&check, &args->state, "state", state, CALL_TYPE | FP32 | RANK(3) | WRITTEN);
    check_take(&check, &args->bias, "bias", bias, CALL_TYPE | RANK(1) | OPTIONAL);
    int64_t tokens = args->input.shape[0];
    int64_t channels = args->input.shape[1];
    take_sequences(&check, &args->sequences, starts, slots, has_state, tokens);
    check_same_rows(&check, &args->output, &args->input);
    check_extent(&check, &args->output, 1, channels, "the width of input");
    check_extent(&check, &args->weight, 0, channels, "the width of input");
    check_extent(&check, &args->bias, 0, channels, "the width of input");
    check_extent(&check, &args->state, 1, channels, "the width of input");
    check_extent(&check, &args->state, 2, args->weight.shape[1] - 1,
                 "one fewer than the columns of weight");
    return finish(&check, &args->sequences, &args->state, tokens);
}

static void check_delta_shapes(struct check *check, const struct gated_delta_rule_args *args) {
    const int64_t *query = args->query.shape;
    const int64_t *value = args->value.shape;
    check_extent(check, &args->value, 0, query[0], "as query has");
    for (int axis = 0; axis < 3; axis++) {
        check_extent(check, &args->key, axis, query[axis], "as query has");
        check_extent(check, &args->output, axis, value[axis], "as value has");
    }
    for (int axis = 0; axis < 2; axis++) {
        check_extent(check, &args->g, axis, value[axis], "as value has");
        check_extent(check, &args->beta, axis, value[axis], "as value has");
    }
    if (check->status == IXB_OK && value[1] % query[1] != 0)
        check_fail(check, IXB_INVALID_ARGUMENT,
                   "value has %" PRId64 " heads, but needs a multiple of the %" PRId64 " of query",
                   value[1], query[1]);
    check_extent(check, &args->state, 1, value[1], "the heads of value");
    check_extent(check, &args->state, 2, value[2],
                 "the head size of value; transpose the last two axes of a key-major state");
    check_extent(check, &args->state, 3, query[2], "the head size of query");
}

ixb_status ixb_gated_delta_rule(const ixb_tensor *output, const ixb_tensor *query,
                                const ixb_tensor *key, const ixb_tensor *value, const ixb_tensor *g,
                                const ixb_tensor *beta, const ixb_tensor *state,
                                const ixb_tensor *starts, const ixb_tensor *slots,
                                const ixb_tensor *has_state, double scale, bool normalize,
                                ixb_stream stream) {
    struct check check;
    check_begin(&check, OP_gated_delta_rule, stream);
    struct gated_delta_rule_args *args = &check.call.gated_delta_rule;
    check_take(&check, &args->query, "query", query, CALL_TYPE | RANK(3));
    check_take(&check, &args->key, "key", key, CALL_TYPE | RANK(3));
    check_take(&check, &args->value, "value", value, CALL_TYPE | RANK(3));
    check_take(&check, &args->output, "output", output, CALL_TYPE | RANK(3) | WRITTEN);
    check_take(&check, &args->g, "g", g, FP32 | RANK(2));
    check_take(&check, &args->beta, "beta", beta, CALL_TYPE | RANK(2));
    check_take(&check, &args->state, "state", state, FP32 | RANK(4) | WRITTEN | MAY_BE_KEY_MAJOR);
    take_sequences(&check, &args->sequences, starts, slots, has_state, args->query.shape[0]);
    check_delta_shapes(&check, args);
    check_finite(&check, "scale", scale);
    args->scale = scale;
    args->normalize = normalize;
    return finish(&check, &args->sequences, &args->state, args->query.shape[0]);
}
