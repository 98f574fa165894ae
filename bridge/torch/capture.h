// Whether a stream is being captured into a graph. Nothing may wait for such a stream.
#ifndef IXB_TORCH_CAPTURE_H
#define IXB_TORCH_CAPTURE_H

#include <dlfcn.h>

#include "ixbridge.h"

namespace ixb {

// CoreX 3.2.3 is not known to have the query, so it is looked up and never imported. Without it
// the answer is no, and a wait under capture fails with the runtime's own error.
inline bool is_being_captured(ixb_stream stream) {
    if (stream == nullptr) // the default stream cannot be captured
        return false;
    using Query = int (*)(ixb_stream, int *);
    static const auto query = reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "cudaStreamIsCapturing"));
    int status = 0;
    return query != nullptr && query(stream, &status) == 0 && status != 0;
}

} // namespace ixb

#endif
