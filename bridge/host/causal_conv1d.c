#include "host/parallel.h"
#include "host/sequence.h"
#include "host/vector.h"

enum {
    STRIP = 256 /* the channels of one item */
};

/* Weights and state lie channel by channel. Here they lie tap by tap, in rows of STRIP. */
struct strip {
    const struct causal_conv1d_args *args;
    int64_t first, width; /* of its channels */
    int64_t taps;
    float *weights; /* [taps, STRIP] */
    float *inputs;  /* [taps, STRIP], a ring */
    float *staging; /* as large, and the sums of one token too */
    float *bias, *ones;
};

static void transpose(float *restrict to, int64_t to_stride, const float *restrict from,
                      int64_t from_stride, int64_t rows, int64_t columns) {
    for (int64_t column = 0; column < columns; column++)
        for (int64_t row = 0; row < rows; row++)
            to[column * to_stride + row] = from[row * from_stride + column];
}

static void load_weights(const struct strip *strip) {
    const struct view *weight = &strip->args->weight;
    const struct view *bias = &strip->args->bias;
    int64_t step = view_is_contiguous(weight) ? strip->width : 1;
    for (int64_t i = 0; i < strip->width; i += step) {
        const float *rows = floats_read(view_row(weight, strip->first + i), weight->type,
                                        step * strip->taps, strip->staging);
        transpose(strip->weights + i, STRIP, rows, strip->taps, step, strip->taps);
    }
    const float *given = bias->data ? floats_read(view_row(bias, strip->first), bias->type,
                                                  strip->width, strip->staging)
                                    : NULL;
    for (int64_t i = 0; i < strip->width; i++) {
        strip->bias[i] = given ? given[i] : 0;
        strip->ones[i] = 1;
    }
}

/* Input `index` of the sequence, counted from the oldest of its state. */
static float *ring_row(const struct strip *strip, int64_t index) {
    return strip->inputs + index % strip->taps * STRIP;
}

static void convolve_token(const struct strip *strip, int64_t token, int64_t oldest) {
    enum element_type type = strip->args->input.type;
    float *newest = ring_row(strip, oldest + strip->taps - 1);
    const float *input = floats_read(view_element(&strip->args->input, token, strip->first), type,
                                     strip->width, newest);
    if (input != newest)
        memcpy(newest, input, (size_t)strip->width * sizeof *newest);
    float *restrict sums = memcpy(strip->staging, strip->bias, (size_t)strip->width * sizeof *sums);
    for (int64_t tap = 0; tap < strip->taps; tap++) {
        const float *inputs = ring_row(strip, oldest + tap);
        for (int64_t i = 0; i < strip->width; i++)
            sums[i] += strip->weights[tap * STRIP + i] * inputs[i];
    }
    vector_maps->silu_mul(sums, sums, strip->ones, strip->width);
    floats_write(view_element(&strip->args->output, token, strip->first), type, sums, strip->width);
}

static void convolve_sequence(const struct strip *strip, const struct sequence *sequence) {
    enum element_type type = strip->args->state.type;
    int64_t kept = strip->taps - 1;
    void *state = view_element(&strip->args->state, sequence->slot, strip->first * kept);
    if (sequence->has_state)
        transpose(strip->inputs, STRIP,
                  floats_read(state, type, strip->width * kept, strip->staging), kept, strip->width,
                  kept);
    else
        memset(strip->inputs, 0, (size_t)kept * STRIP * sizeof(float));
    int64_t tokens = sequence->end - sequence->first;
    for (int64_t i = 0; i < tokens; i++)
        convolve_token(strip, sequence->first + i, i);
    float *latest = floats_target(state, type, strip->staging);
    for (int64_t tap = 0; tap < kept; tap++)
        transpose(latest + tap, kept, ring_row(strip, tokens + tap), STRIP, 1, strip->width);
    floats_write(state, type, latest, strip->width * kept);
}

static void convolve_strip(const void *context, int64_t item, float *spare) {
    const struct causal_conv1d_args *args = context;
    int64_t taps = args->weight.shape[1];
    int64_t left = args->input.shape[1] - item * STRIP;
    struct strip strip = {
        .args = args,
        .first = item * STRIP,
        .width = left < STRIP ? left : STRIP,
        .taps = taps,
        .weights = spare,
        .inputs = spare + taps * STRIP,
        .staging = spare + 2 * taps * STRIP,
        .bias = spare + 3 * taps * STRIP,
        .ones = spare + (3 * taps + 1) * STRIP,
    };
    load_weights(&strip);
    for (int64_t i = 0; i < args->sequences.slots.shape[0]; i++) {
        struct sequence sequence = sequence_at(&args->sequences, i);
        if (sequence_begin(&sequence, &args->output, strip.first, strip.width))
            convolve_sequence(&strip, &sequence);
    }
}

static struct parallel_work plan(const struct op_call *call) {
    const struct causal_conv1d_args *args = &call->causal_conv1d;
    int64_t taps = args->weight.shape[1];
    return (struct parallel_work){convolve_strip, args, (args->input.shape[1] + STRIP - 1) / STRIP,
                                  args->input.shape[0] * taps * STRIP, (3 * taps + 2) * STRIP};
}

PARALLEL_KERNEL(host_causal_conv1d, plan);
