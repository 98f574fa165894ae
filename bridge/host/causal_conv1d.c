#include "host/parallel.h"
#include "host/sequence.h"
#include "host/vector.h"

enum {
    STRIP = 256, /* the channels of one item */
    SLIDE = 16,  /* how many tokens the window slides before it is moved back */
    SLIDE_FLOATS = SLIDE * STRIP,
};

/* Weights and state lie channel by channel. Here they lie tap by tap, in rows of STRIP. */
struct strip {
    const struct causal_conv1d_args *args;
    int64_t first, width; /* of its channels */
    int64_t taps;
    float *weights; /* [taps, STRIP] */
    float *staging; /* as large, and the sums of one token too */
    float *bias, *ones;
    float *inputs; /* [taps + SLIDE, STRIP] */
};

static void load_weights(const struct strip *strip) {
    const struct view *weight = &strip->args->weight;
    const struct view *bias = &strip->args->bias;
    int64_t step = view_is_contiguous(weight) ? strip->width : 1;
    for (int64_t i = 0; i < strip->width; i += step) {
        const float *rows = floats_read(view_row(weight, strip->first + i), weight->type,
                                        step * strip->taps, strip->staging);
        vector_maps->deinterleave(strip->weights + i, STRIP, rows, strip->taps, step);
    }
    for (int64_t i = 0; i < strip->width; i++) {
        strip->bias[i] = 0;
        strip->ones[i] = 1;
    }
    if (bias->data)
        memcpy(strip->bias,
               floats_read(view_row(bias, strip->first), bias->type, strip->width, strip->staging),
               (size_t)strip->width * sizeof(float));
}

/* `window` holds the inputs before this token, and has room for one more. */
static void convolve_token(const struct strip *strip, int64_t token, float *window) {
    enum element_type type = strip->args->input.type;
    size_t bytes = (size_t)strip->width * sizeof(float);
    float *newest = window + (strip->taps - 1) * STRIP;
    const float *input = floats_read(view_element(&strip->args->input, token, strip->first), type,
                                     strip->width, newest);
    if (input != newest)
        memcpy(newest, input, bytes);
    float *sums = memcpy(strip->staging, strip->bias, bytes);
    for (int64_t tap = 0; tap < strip->taps; tap++)
        vector_maps->add_products(sums, strip->weights + tap * STRIP, window + tap * STRIP,
                                  strip->width);
    vector_maps->silu_mul(sums, sums, strip->ones, strip->width);
    floats_write(view_element(&strip->args->output, token, strip->first), type, sums, strip->width);
}

static void convolve_sequence(const struct strip *strip, const struct sequence *sequence) {
    enum element_type type = strip->args->state.type;
    int64_t kept = strip->taps - 1;
    size_t kept_bytes = (size_t)kept * STRIP * sizeof(float);
    void *state = view_element(&strip->args->state, sequence->slot, strip->first * kept);
    float *window = strip->inputs;
    if (sequence->has_state)
        vector_maps->deinterleave(window, STRIP,
                                  floats_read(state, type, strip->width * kept, strip->staging),
                                  kept, strip->width);
    else
        memset(window, 0, kept_bytes);
    for (int64_t token = sequence->first; token < sequence->end; token++, window += STRIP) {
        if (window == strip->inputs + SLIDE_FLOATS)
            window = memmove(strip->inputs, window, kept_bytes);
        convolve_token(strip, token, window);
    }
    float *latest = floats_target(state, type, strip->staging);
    vector_maps->interleave(latest, window, STRIP, kept, strip->width);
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
        .staging = spare + taps * STRIP,
        .bias = spare + 2 * taps * STRIP,
        .ones = spare + (2 * taps + 1) * STRIP,
        .inputs = spare + (2 * taps + 2) * STRIP,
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
                                  args->input.shape[0] * taps * STRIP,
                                  (3 * taps + 2 + SLIDE) * STRIP};
}

PARALLEL_KERNEL(host_causal_conv1d, plan);
