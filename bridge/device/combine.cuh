// Each token's weighted sum of its experts' results.
#ifndef IXB_DEVICE_COMBINE_CUH
#define IXB_DEVICE_COMBINE_CUH

#include "device/pack.cuh"

namespace ixb {

// The experts that each token chose.
struct Choices {
    Rows weights;
    Rows ids; // optional. A term whose id names no expert is left out, and never read.
    int topk, experts;

    DEVICE_INLINE bool counts(int64_t token, int rank) const {
        return !ids.data || (unsigned)ids.row<int>(token)[rank] < (unsigned)experts;
    }
};

inline Choices choices_of(const view &weights, const view &ids, int64_t experts) {
    return {rows_of(weights), rows_of(ids), (int)weights.shape[1], (int)experts};
}

// `terms` has a row for each choice.
cudaError_t queue_combine(const op_call *call, const view &output, Rows terms,
                          const Choices &choices);

} // namespace ixb

#endif
