/* The operators that keep a state for each sequence: the convolution and the delta rule. */
#include "compare.h"

#include <math.h>

/* Long, empty, padding, fresh, shorter than the convolution's state, and one token. */
static const int32_t ragged[] = {19, 0, 3, 9, 2, 1};
enum {
    PADDING = 2,
    FRESH = 3,
};

struct batch {
    const int32_t *lengths;
    int count;
};

static const struct batch ragged_batch = {ragged, COUNT_OF(ragged)};

static struct sequences sequences_of(struct batch batch, const struct view *state) {
    struct sequences made = {starts_of(batch.lengths, batch.count),
                             distinct_indices(ELEMENT_I32, batch.count, state->shape[0]),
                             random_indices(ELEMENT_I32, batch.count, 1)};
    int32_t *slots = made.slots.data, *has_state = made.has_state.data;
    for (int at = 0; at < batch.count; at++)
        has_state[at] = at == FRESH ? 0 : at + 1;
    if (batch.count > FRESH) {
        slots[PADDING] = -1;
        row_fill(state, slots[FRESH], NAN);
    }
    return made;
}

static int64_t tokens_of(struct batch batch) {
    int64_t tokens = 0;
    for (int at = 0; at < batch.count; at++)
        tokens += batch.lengths[at];
    return tokens;
}

static struct op_call conv_call(enum element_type type, enum spacing spacing, struct batch batch,
                                int64_t channels, int64_t taps) {
    struct op_call call = call_on_card(OP_causal_conv1d, type);
    struct causal_conv1d_args *args = &call.causal_conv1d;
    args->output = TENSOR(type, spacing, tokens_of(batch), channels);
    args->input = TENSOR(type, spacing, tokens_of(batch), channels);
    args->weight = TENSOR(type, spacing, channels, taps);
    if (taps % 2 == 0)
        args->bias = TENSOR(type, spacing, channels);
    args->state = TENSOR(type, spacing, batch.count + 2, channels, taps - 1);
    args->sequences = sequences_of(batch, &args->state);
    return call;
}

static void check_conv(enum element_type type, enum spacing spacing) {
    const int channels_taps[][2] = {{1, 2}, {24, 4}, {7, 3}, {8, 12}};
    for (int at = 0; at < COUNT_OF(channels_taps); at++) {
        struct op_call call =
            conv_call(type, spacing, ragged_batch, channels_taps[at][0], channels_taps[at][1]);
        expect_same_as_host(&call);
    }
    struct op_call call = conv_call(type, spacing, ragged_batch, 24, 4);
    struct causal_conv1d_args *args = &call.causal_conv1d;
    args->state = TENSOR(ELEMENT_F32, spacing, args->state.shape[0], 24, 3);
    args->sequences = sequences_of(ragged_batch, &args->state);
    expect_same_as_host(&call);
}

static void convolution_matches(void **state) {
    (void)state;
    in_every_form(check_conv);
}

struct heads {
    int64_t keys, values, key_size, value_size;
};

static struct op_call delta_call(enum element_type type, enum spacing spacing, struct batch batch,
                                 struct heads heads, bool normalize) {
    struct op_call call = call_on_card(OP_gated_delta_rule, type);
    struct gated_delta_rule_args *args = &call.gated_delta_rule;
    const int64_t tokens = tokens_of(batch);
    args->output = TENSOR(type, spacing, tokens, heads.values, heads.value_size);
    args->value = TENSOR(type, spacing, tokens, heads.values, heads.value_size);
    args->query = TENSOR(type, spacing, tokens, heads.keys, heads.key_size);
    args->key = TENSOR(type, spacing, tokens, heads.keys, heads.key_size);
    args->g = TENSOR(ELEMENT_F32, spacing, tokens, heads.values);
    args->beta = TENSOR(type, spacing, tokens, heads.values);
    args->state = TENSOR(ELEMENT_F32, spacing, batch.count + 1, heads.values, heads.value_size,
                         heads.key_size);
    args->sequences = sequences_of(batch, &args->state);
    args->scale = 0.7;
    args->normalize = normalize;
    /* These keep the state from growing. */
    tensor_scale(&args->g, 0.1);
    tensor_scale(&args->beta, 0.5);
    if (!normalize)
        tensor_scale(&args->key, 1 / sqrt((double)heads.key_size));
    return call;
}

static void check_delta(enum element_type type, enum spacing spacing) {
    const struct heads heads[] = {{1, 1, 1, 1}, {2, 4, 8, 5}, {1, 1, 40, 35}};
    for (int at = 0; at < COUNT_OF(heads); at++) {
        struct op_call call =
            delta_call(type, spacing, ragged_batch, heads[at], (at + spacing) % 2);
        expect_same_as_host(&call);
    }
    struct op_call call =
        delta_call(type, spacing, ragged_batch, (struct heads){1, 2, 24, 5}, true);
    struct view *key_major = &call.gated_delta_rule.state;
    key_major->stride[2] = 1;
    key_major->stride[3] = key_major->shape[2];
    expect_same_as_host(&call);
}

static void delta_rule_matches(void **state) {
    (void)state;
    in_every_form(check_delta);
}

static void delta_rule_takes_real_heads(void **state) {
    (void)state;
    const struct heads heads[] = {
        {1, 2, 128, 128}, {1, 1, 256, 9}, {1, 1, 131, 3}, {33, 66, 3, 130}};
    for (int at = 0; at < COUNT_OF(heads); at++) {
        struct op_call call =
            delta_call(at % FLOAT_TYPE_COUNT, DENSE, (struct batch){ragged, 1}, heads[at], true);
        expect_same_as_host(&call);
    }
}

static void a_decode_batch_may_pass_the_grid(void **state) {
    (void)state;
    int32_t ones[70];
    for (int at = 0; at < COUNT_OF(ones); at++)
        ones[at] = 1;
    const struct batch batch = {ones, COUNT_OF(ones)};
    const struct heads small = {1, 1, 8, 2};
    struct op_call call = conv_call(ELEMENT_F16, DENSE, batch, 8, 4);
    expect_same_as_host(&call);
    call = delta_call(ELEMENT_F16, DENSE, batch, small, true);
    expect_same_as_host(&call);
}

static void check_wild(struct op_call call, const struct sequences *sequences, int which) {
    int32_t *starts = sequences->starts.data;
    run_reference(&call);
    ((int32_t *)sequences->slots.data)[PADDING] =
        (int32_t)wild_index(which, ELEMENT_I32, ragged_batch.count + 2);
    starts[0] = INT32_MIN;
    starts[ragged_batch.count] = INT32_MAX;
    expect_from_device(&call);
}

static void wild_slots_are_padding_and_starts_are_clamped(void **state) {
    (void)state;
    for (int which = 0; which < WILD_COUNT; which++) {
        struct op_call call = conv_call(ELEMENT_BF16, DENSE, ragged_batch, 8, 4);
        check_wild(call, &call.causal_conv1d.sequences, which);
        call = delta_call(ELEMENT_BF16, DENSE, ragged_batch, (struct heads){1, 1, 8, 4}, true);
        check_wild(call, &call.gated_delta_rule.sequences, which);
    }
}

/* The results mean nothing then. ASan checks the accesses. */
static void starts_in_any_order_stay_in_bounds(void **state) {
    (void)state;
    for (int round = 0; round < 20; round++) {
        struct op_call call = conv_call(ELEMENT_F32, DENSE, ragged_batch, 4, 4);
        scramble_starts(&call.causal_conv1d.sequences.starts);
        expect_work(call, 1, 0, 0);
        call = delta_call(ELEMENT_F32, DENSE, ragged_batch, (struct heads){1, 1, 8, 4}, true);
        scramble_starts(&call.gated_delta_rule.sequences.starts);
        expect_work(call, 1, 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolution_matches),
        cmocka_unit_test(delta_rule_matches),
        cmocka_unit_test(delta_rule_takes_real_heads),
        cmocka_unit_test(a_decode_batch_may_pass_the_grid),
        cmocka_unit_test(wild_slots_are_padding_and_starts_are_clamped),
        cmocka_unit_test(starts_in_any_order_stay_in_bounds),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}
