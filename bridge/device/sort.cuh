// A stable counting sort of entries by their experts.
#ifndef IXB_DEVICE_SORT_CUH
#define IXB_DEVICE_SORT_CUH

#include "device/experts.cuh"

namespace ixb {

// An id that names no expert sorts last and is not counted, so the results are still permutations.
struct Sort {
    const int *ids;
    int entries, experts;
    int *dst_src;
    int *src_dst, *sizes; // optional
    TileTable table;      // optional
};

cudaError_t queue_sort(const op_call *call, const Sort &sort);

} // namespace ixb

#endif
