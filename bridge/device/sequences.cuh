// The sequences of a ragged batch. Whatever its indices hold, what these return is in range.
#ifndef IXB_DEVICE_SEQUENCES_CUH
#define IXB_DEVICE_SEQUENCES_CUH

#include "device/launch.cuh"

namespace ixb {

struct TokenRange {
    int first, count;
};

struct Batch {
    const int *starts;
    int sequences, tokens;

    DEVICE_INLINE int start_of(int sequence) const {
        return clamped(starts[sequence], 0, tokens);
    }

    DEVICE_INLINE TokenRange tokens_of(int sequence) const {
        const int first = start_of(sequence);
        return {first, clamped(starts[sequence + 1], first, tokens) - first};
    }
};

inline Batch batch_of(const view &starts, const view &tokens) {
    return {(const int *)starts.data, (int)starts.shape[0] - 1, (int)tokens.shape[0]};
}

// Each sequence's row of a state.
struct StateRows {
    const int *slots, *has_state;
    int64_t rows;

    // Negative for padding, and for a slot outside the state.
    DEVICE_INLINE int slot_of(int sequence) const {
        const int slot = slots[sequence];
        return slot < rows ? slot : -1;
    }
};

inline StateRows state_rows_of(const sequences &given, const view &state) {
    return {(const int *)given.slots.data, (const int *)given.has_state.data, state.shape[0]};
}

} // namespace ixb

#endif
