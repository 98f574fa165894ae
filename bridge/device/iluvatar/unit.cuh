// Iluvatar's matrix unit: one builtin does 16 x 16 x 16 for a warp of 64. The SDK's wmma is of no
// use here, as it compiles NVIDIA's source and gives other values.
//
// With a = lane / 16 and c = lane % 16, a lane's element i lies in column c of the builtin's
// matrices: in row 2a + i % 2 + 8 (i / 2) of A and B, and in row a + 4i of the sums. Our rows are
// B's columns, and our columns are A's rows, so the builtin computes the transposed product. Its
// depths and the rows of its sums are renumbered, so that a lane's are 4a to 4a + 3.
#ifndef IXB_DEVICE_ILUVATAR_UNIT_CUH
#define IXB_DEVICE_ILUVATAR_UNIT_CUH

#include "device/matrix.cuh"

namespace ixb {

// Becomes the vector that the builtin's prototype asks for. The vendor's headers differ on whether
// its elements are integers or floats.
template <class Value> struct AnyVector {
    Value value;

    template <class Vector> DEVICE_INLINE operator Vector() const {
        return same_bits<Vector>(value);
    }
};

struct IluvatarUnit {
    static constexpr int LANES = 64, PARTS = 1, ROW_PARTNER = 16;
    static constexpr bool QUADS_ALONG_DEPTH = false;
    using Sums = Floats<QUAD_SIZE>;

    static DEVICE_INLINE int row_of(int lane, int /*part*/) {
        return lane % 16;
    }

    static DEVICE_INLINE int quad_of(int lane) {
        return lane / 16;
    }

    static DEVICE_INLINE int member(int quad, int i) {
        return quad / 2 * 8 + quad % 2 + i % 2 * 4 + i / 2 * 2;
    }

    static DEVICE_INLINE int row_slot(int row, int quad) {
        return quad * 16 + row;
    }

    static DEVICE_INLINE int column_slot(int depth, int quad) {
        const int a = quad / 2 + quad % 2 * 2, c = depth / 4 * 2 + depth % 2 + depth / 2 % 2 * 8;
        return a * 16 + c;
    }

    static DEVICE_INLINE Sums added(AnyVector<Quad<__half>> a, AnyVector<Quad<__half>> b,
                                    AnyVector<Sums> sums) {
        return same_bits<Sums>(__ivcorex_matrix_mad_f32x4_f16x4(a, b, sums));
    }

    static DEVICE_INLINE Sums added(AnyVector<Quad<Bfloat>> a, AnyVector<Quad<Bfloat>> b,
                                    AnyVector<Sums> sums) {
        return same_bits<Sums>(__ivcorex_matrix_mad_f32x4_bf16x4(a, b, sums));
    }

    template <class T>
    static DEVICE_INLINE void multiply(MatrixSums<PARTS> &sums, const Fragment<T, PARTS> &rows,
                                       const Fragment<T, PARTS> &columns) {
        using Operand = AnyVector<Quad<T>>;
        sums.parts[0] = added(Operand{columns.parts[0]}, Operand{rows.parts[0]}, {sums.parts[0]});
    }
};

} // namespace ixb

#endif
