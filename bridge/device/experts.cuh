// A table with an entry for each expert, spread over a block's threads. One more entry stands for
// rows that belong to no expert.
#ifndef IXB_DEVICE_EXPERTS_CUH
#define IXB_DEVICE_EXPERTS_CUH

#include "device/collective.cuh"

namespace ixb {

constexpr int EXPERT_THREADS = 256;
constexpr int EXPERT_TEAMS = EXPERT_THREADS / TEAM;

// The entries from `first` to before `end` are this thread's.
struct ExpertShare {
    int first, end;

    explicit DEVICE_INLINE ExpertShare(int experts) {
        const int each = divide_up(experts + 1, EXPERT_THREADS);
        first = (int)threadIdx.x * each;
        end = least(first + each, experts + 1);
    }
};

} // namespace ixb

#endif
