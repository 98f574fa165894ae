// Products of 64 rows by 64 columns through shared memory, for a block of 256 threads.
//
// A slab holds 32 elements of each of 64 rows, transposed. Each thread stages one run of one row,
// and then sums a patch of 4 by 4 over two slabs.
#ifndef IXB_DEVICE_SLAB_CUH
#define IXB_DEVICE_SLAB_CUH

#include "device/pack.cuh"

namespace ixb {

constexpr int SLAB_THREADS = 256, SLAB_ROWS = 64, SLAB_DEPTH = 32, PATCH = 4;
constexpr int PATCHES_ACROSS = SLAB_ROWS / PATCH, ROW_RUNS = SLAB_DEPTH / RUN;
static_assert(PATCHES_ACROSS * PATCHES_ACROSS == SLAB_THREADS, "one patch each");
static_assert(SLAB_ROWS * ROW_RUNS == SLAB_THREADS, "one run each");

using Patch = float[PATCH][PATCH];

// A thread's work. Neighbours stage the runs of one row, so that they read neighbouring bytes.
struct SlabShare {
    int staged_row, staged_depth, patch_row, patch_column;

    explicit DEVICE_INLINE SlabShare(int thread)
        : staged_row(thread / ROW_RUNS), staged_depth(thread % ROW_RUNS * RUN),
          patch_row(thread / PATCHES_ACROSS * PATCH),
          patch_column(thread % PATCHES_ACROSS * PATCH) {}
};

struct alignas(PACK_BYTES) Slab {
    float cells[SLAB_DEPTH * SLAB_ROWS];

    // A row's four runs are staged at once, and would meet in one bank. So each run has its rows in
    // another order: xor 0, 16, 40 or 56. That parts 32 lanes over 32 banks and 64 lanes over 64,
    // and keeps each eight rows together.
    DEVICE_INLINE float *at(int depth, int row) {
        const int run = depth / RUN;
        return &cells[depth * SLAB_ROWS + (row ^ (run * 16 + run / 2 * 8))];
    }

    template <class P> DEVICE_INLINE void stage(const SlabShare &share, const Run<P> &run) {
#pragma unroll
        for (int i = 0; i < RUN; i++)
            *at(share.staged_depth + i, share.staged_row) = run[i];
    }
};

DEVICE_INLINE void add_slabs(Slab &rows, Slab &columns, const SlabShare &share, Patch &sums) {
#pragma unroll 1
    for (int first = 0; first < SLAB_DEPTH; first += RUN) {
        const float *lefts = rows.at(first, share.patch_row);
        const float *rights = columns.at(first, share.patch_column);
#pragma unroll
        for (int i = 0; i < RUN * SLAB_ROWS; i += SLAB_ROWS) {
            const auto left = shared_floats<PATCH>(lefts + i),
                       right = shared_floats<PATCH>(rights + i);
#pragma unroll
            for (int at = 0; at < PATCH * PATCH; at++)
                sums[at / PATCH][at % PATCH] += left.at[at / PATCH] * right.at[at % PATCH];
        }
    }
}

} // namespace ixb

#endif
