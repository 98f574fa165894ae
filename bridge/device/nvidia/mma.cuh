// NVIDIA's instruction mma.m16n8k16, with sums in fp32. Only nvcc sees this file.
#ifndef IXB_DEVICE_NVIDIA_MMA_CUH
#define IXB_DEVICE_NVIDIA_MMA_CUH

#include "device/pack.cuh"

// A build of PTX alone would meet this only on the card, where no kernel of the source would load.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "the matrix kernels need IXBRIDGE_ARCH to name only sm_80 or later"
#endif

namespace ixb {

#define IXB_DEFINE_MMA(Element, types)                                                             \
    DEVICE_INLINE void mma_m16n8k16(Element, float(&sums)[4], const unsigned(&a)[4],               \
                                    const unsigned(&b)[2]) {                                       \
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." types ".f32 "                        \
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"             \
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                  \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));          \
    }

IXB_DEFINE_MMA(__half, "f16.f16")
IXB_DEFINE_MMA(Bfloat, "bf16.bf16")

#undef IXB_DEFINE_MMA

} // namespace ixb

#endif
