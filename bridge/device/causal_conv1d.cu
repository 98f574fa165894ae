// A cell convolves one pack of channels over one stretch of a sequence. A stretch is at least as
// long as the state, so only a sequence's first one reads the state, and it alone writes it.
#include "device/cells.cuh"
#include "device/sequences.cuh"

namespace ixb {

constexpr int CONV_TOKENS = 8; // summed at once, so that they share the loads of the weights

// `Kept` is the type of the state's elements: the pack's own, or float.
template <class P, class Kept> struct ConvCell {
    using T = typename P::Element;
    using Values = Floats<P::WIDTH>;

    Rows output, input, weight, bias, state;
    Batch batch;
    StateRows state_rows;
    int history, stretch_tokens;

    // One sequence's tokens, and the state of this cell's channels: null for padding.
    struct Lane {
        TokenRange tokens;
        int pack;
        Kept *state;
        bool has_state;
    };

    // Numbering a sequence's stretches from here leaves room for all of them, and needs no scan.
    DEVICE_INLINE int first_stretch(int sequence) const {
        return batch.start_of(sequence) / stretch_tokens + sequence;
    }

    DEVICE_INLINE int sequence_of(int stretch) const {
        int low = 0;
        for (int high = batch.sequences; high - low > 1;) {
            const int middle = (low + high) / 2;
            if (first_stretch(middle) <= stretch)
                low = middle;
            else
                high = middle;
        }
        return low;
    }

    // Tokens before the first come from the state.
    DEVICE_INLINE Values inputs_at(const Lane &lane, int token) const {
        if (token >= 0)
            return input.load<P>(lane.tokens.first + token, lane.pack);
        Values values = {};
#pragma unroll
        for (int i = 0; i < P::WIDTH; i++)
            if (lane.has_state)
                values.at[i] = widen(lane.state[i * history + history + token]);
        return values;
    }

    DEVICE_INLINE void convolve(const Lane &lane, int first) const {
        const int count = lane.tokens.count - first;
        Values sums[CONV_TOKENS] = {};
        for (int tap = 0; lane.state && tap <= history; tap++) {
            Values weights;
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                weights.at[i] = widen(weight.row<T>(lane.pack * P::WIDTH + i)[tap]);
#pragma unroll
            for (int t = 0; t < CONV_TOKENS; t++) {
                if (t >= count)
                    continue;
                const Values values = inputs_at(lane, first + t + tap - history);
#pragma unroll
                for (int i = 0; i < P::WIDTH; i++)
                    sums[t].at[i] += weights.at[i] * values.at[i];
            }
        }
        const Values added = lane.state && bias.data ? bias.load<P>(0, lane.pack) : Values();
#pragma unroll
        for (int t = 0; t < CONV_TOKENS; t++) {
            if (t >= count)
                continue;
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                sums[t].at[i] = silu(sums[t].at[i] + added.at[i]);
            output.store<P>(lane.tokens.first + first + t, lane.pack, sums[t]);
        }
    }

    // Oldest first, so each place is read before it is written.
    DEVICE_INLINE void keep_last_inputs(const Lane &lane) const {
        for (int place = 0; place < history; place++) {
            const Values values = inputs_at(lane, lane.tokens.count - history + place);
#pragma unroll
            for (int i = 0; i < P::WIDTH; i++)
                narrow(lane.state[i * history + place], values.at[i]);
        }
    }

    DEVICE_INLINE void operator()(int64_t stretch, int pack) const {
        const int sequence = sequence_of((int)stretch), slot = state_rows.slot_of(sequence);
        const Lane lane = {batch.tokens_of(sequence), pack,
                           slot < 0 ? nullptr : state.row<Kept>(slot) + pack * P::WIDTH * history,
                           state_rows.has_state[sequence] != 0};
        const int64_t begin = (stretch - first_stretch(sequence)) * stretch_tokens;
        if (begin < 0 || begin >= lane.tokens.count)
            return;
        const int end = least((int)begin + stretch_tokens, lane.tokens.count);
        for (int first = (int)begin; first < end; first += CONV_TOKENS)
            convolve(lane, first);
        if (begin == 0 && lane.state)
            keep_last_inputs(lane);
    }
};

} // namespace ixb

int device_queue_causal_conv1d(const op_call *call) {
    using namespace ixb;
    const causal_conv1d_args &args = call->causal_conv1d;
    const Rows output = rows_of(args.output), input = rows_of(args.input),
               bias = rows_of(args.bias);
    const Batch batch = batch_of(args.sequences.starts, args.input);
    const int channels = (int)args.input.shape[1], history = (int)args.weight.shape[1] - 1;
    const int stretch_tokens = divide_up(history, CONV_TOKENS) * CONV_TOKENS;
    const auto queue = [&](auto pack, auto kept) {
        using P = decltype(pack);
        const ConvCell<P, decltype(kept)> cell = {output,
                                                  input,
                                                  rows_of(args.weight),
                                                  bias,
                                                  rows_of(args.state),
                                                  batch,
                                                  state_rows_of(args.sequences, args.state),
                                                  history,
                                                  stretch_tokens};
        return for_each_cell(call, batch.tokens / stretch_tokens + batch.sequences,
                             channels / P::WIDTH, cell);
    };
    return with_pack(call, whole_packs(call, channels, output, input, bias), [&](auto pack) {
        if (args.state.type == call->type)
            return queue(pack, typename decltype(pack)::Element());
        return queue(pack, float());
    });
}
