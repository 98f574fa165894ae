// Puts torch's work on a call's device and stream, in order with the other providers' work.
#ifndef IXB_TORCH_STREAM_H
#define IXB_TORCH_STREAM_H

#include <c10/core/StreamGuard.h>

#include "core/call.h"

namespace ixb {

// False for device memory where torch was built without CUDA.
bool torch_reaches(const op_call &call);

// While it lives, the call's device and stream are torch's current ones.
class CallStream {
  public:
    explicit CallStream(const op_call &call);

  private:
    // The generic guard, unlike CUDA's own, makes this library import nothing from cudart.
    c10::OptionalStreamGuard guard_;
};

} // namespace ixb

#endif
