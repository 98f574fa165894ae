// Where C's dispatch enters code that calls torch. No exception gets back across.
#ifndef IXB_TORCH_BARRIER_H
#define IXB_TORCH_BARRIER_H

#include <stdexcept>

#include "core/kernel.h"
#include "torch/stream.h"

namespace ixb {

// Becomes IXB_OUT_OF_RANGE.
struct BadIndex : std::out_of_range {
    using std::out_of_range::out_of_range;
};

using KernelBody = void (*)(const op_call &call, int reading);
using KernelLimit = const char *(*)(const op_call &call);

// Runs the body on the call's device and stream, with autograd and autocast off.
ixb_status run_behind_barrier(KernelBody body, const op_call &call, int reading) noexcept;

inline const char *takes_any_call(const op_call & /*call*/) {
    return nullptr;
}

template <KernelBody body> ixb_status run_entry(const op_call *call, int reading) {
    return run_behind_barrier(body, *call, reading);
}

template <KernelLimit limit> const char *declines_entry(const op_call *call) {
    return torch_reaches(*call) ? limit(*call)
                                : "device memory, as it was built without torch's CUDA support";
}

} // namespace ixb

// Defines a kernel. A function body follows, which sees `call` and `reading`, and may throw.
// `limit` says what the kernel declines, as op_kernel's `declines` does.
#define IXB_TORCH_KERNEL(name, limit)                                                              \
    static void name##_body(const op_call &call, int reading);                                     \
    IXB_KERNEL(name) = {run_entry<name##_body>, declines_entry<limit>, nullptr};                   \
    static void name##_body(const op_call &call, [[maybe_unused]] int reading)

#endif
