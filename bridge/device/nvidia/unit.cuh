// NVIDIA's matrix unit, from sm_80 on: two of mma.m16n8k16 do 16 x 16 x 16 for a warp of 32.
//
// With g = lane / 4 and t = lane % 4, a lane has rows g and g + 8 of A and of the sums, column g of
// B, depths 2t, 2t + 1, 2t + 8 and 2t + 9, and columns 2t and 2t + 1 of each instruction's sums.
// The depths and the columns are renumbered, so that a lane's are 4t to 4t + 3.
#ifndef IXB_DEVICE_NVIDIA_UNIT_CUH
#define IXB_DEVICE_NVIDIA_UNIT_CUH

#include "device/matrix.cuh"
#include "device/nvidia/mma.cuh"

namespace ixb {

struct NvidiaUnit {
    static constexpr int LANES = 32, PARTS = 2, ROW_PARTNER = 1;
    static constexpr bool QUADS_ALONG_DEPTH = true;

    static DEVICE_INLINE int row_of(int lane, int part) {
        return lane / 4 + part * 8;
    }

    static DEVICE_INLINE int quad_of(int lane) {
        return lane % 4;
    }

    static DEVICE_INLINE int member(int quad, int i) {
        return quad * 4 + i;
    }

    static DEVICE_INLINE int row_slot(int row, int quad) {
        return row * 4 + quad;
    }

    static DEVICE_INLINE int column_slot(int column, int quad) {
        const int instruction = column / 2 % 2, g = column / 4 * 2 + column % 2;
        return instruction * LANES + g * 4 + quad;
    }

    template <class T>
    static DEVICE_INLINE void multiply(MatrixSums<PARTS> &sums, const Fragment<T, PARTS> &rows,
                                       const Fragment<T, PARTS> &columns) {
        const auto &upper = rows.parts[0].pieces[0], &lower = rows.parts[1].pieces[0];
        const unsigned a[] = {upper[0], lower[0], upper[1], lower[1]};
#pragma unroll
        for (int instruction = 0; instruction < 2; instruction++) {
            const auto &column = columns.parts[instruction].pieces[0];
            const unsigned b[] = {column[0], column[1]};
            float own[4];
#pragma unroll
            for (int i = 0; i < 4; i++)
                own[i] = sums.parts[i / 2].at[instruction * 2 + i % 2];
            mma_m16n8k16(T(), own, a, b);
#pragma unroll
            for (int i = 0; i < 4; i++)
                sums.parts[i / 2].at[instruction * 2 + i % 2] = own[i];
        }
    }
};

} // namespace ixb

#endif
