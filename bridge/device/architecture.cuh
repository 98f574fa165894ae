// What the kernels do differently for the architectures of a build.
#ifndef IXB_DEVICE_ARCHITECTURE_CUH
#define IXB_DEVICE_ARCHITECTURE_CUH

namespace ixb {

// The most bytes that a thread moves at once. On a busy BI-V150, which is an ivcore11, loads of 16
// bytes are reported to reach 60% of the rate of narrower ones. The host sizes its launches by this
// width, so all architectures of one build share it.
#ifdef IXB_DEVICE_IVCORE11
constexpr int LOAD_BYTES = 8;
#else
constexpr int LOAD_BYTES = 16;
#endif

} // namespace ixb

#endif
