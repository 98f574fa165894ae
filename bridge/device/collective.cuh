// Sums and scans over a team or a block.
//
// A team is 32 neighbouring threads: a warp on NVIDIA's cards, and half of one on Iluvatar's. An
// xor shuffle over less than 32 stays within a team on both, so no kernel needs the warp's width.
// Every thread of the block must make each call here, and the block must have one axis.
#ifndef IXB_DEVICE_COLLECTIVE_CUH
#define IXB_DEVICE_COLLECTIVE_CUH

#include "device/launch.cuh"

namespace ixb {

constexpr int TEAM = 32;

DEVICE_INLINE int lane_index() {
    return (int)threadIdx.x % TEAM;
}

DEVICE_INLINE int team_index() {
    return (int)threadIdx.x / TEAM;
}

template <class T> DEVICE_INLINE T partner_value(T value, int distance) {
    int every_lane = -1; // all ones, whether the toolkit's mask has 32 bits or 64
    return __shfl_xor_sync(every_lane, value, distance);
}

// Both go over each run of `lanes` threads, a power of two.
DEVICE_INLINE float team_sum(float value, int lanes = TEAM) {
#pragma unroll
    for (int distance = TEAM / 2; distance > 0; distance /= 2)
        if (distance < lanes)
            value += partner_value(value, distance);
    return value;
}

DEVICE_INLINE float team_max(float value, int lanes = TEAM) {
#pragma unroll
    for (int distance = TEAM / 2; distance > 0; distance /= 2)
        if (distance < lanes)
            value = fmaxf(value, partner_value(value, distance));
    return value;
}

// `team_totals` is shared memory, one for each team. It is free again on return.
DEVICE_INLINE float block_sum(float value, float *team_totals) {
    value = team_sum(value);
    if (lane_index() == 0)
        team_totals[team_index()] = value;
    __syncthreads();
    float total = 0.0f;
    for (int team = 0; team < (int)blockDim.x / TEAM; team++)
        total += team_totals[team];
    __syncthreads();
    return total;
}

// The sum over all lower threads, or `limit` if that is less. Values are from 0 to `limit`.
DEVICE_INLINE int block_sum_before(int value, int limit, int *team_totals) {
    int before = 0;
#pragma unroll
    for (int distance = 1; distance < TEAM; distance *= 2) {
        const int other = partner_value(value, distance);
        if (lane_index() & distance)
            before = least(before + other, limit);
        value = least(value + other, limit);
    }
    if (lane_index() == 0)
        team_totals[team_index()] = value;
    __syncthreads();
    for (int team = 0; team < team_index(); team++)
        before = least(before + team_totals[team], limit);
    __syncthreads();
    return before;
}

} // namespace ixb

#endif
