// Whether a stream is being captured into a graph. Nothing may wait for such a stream. C++ only.
#ifndef IXB_CAPTURE_H
#define IXB_CAPTURE_H

#include "ixbridge.h"

#include <dlfcn.h>

namespace ixb {

enum class Capture {
    no,
    yes,
    unknown,
};

// CoreX 3.2.3 is not known to have the query, so it is looked up and never imported.
inline Capture capture_of(ixb_stream stream) {
    if (stream == nullptr) // the default stream cannot be captured
        return Capture::no;
    using Query = int (*)(ixb_stream, int *);
    static const auto query = reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "cudaStreamIsCapturing"));
    int status = 0;
    if (query != nullptr && query(stream, &status) == 0)
        return status == 0 ? Capture::no : Capture::yes;
    // A query that failed would be blamed on the caller's next launch.
    static const auto forget = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "cudaGetLastError"));
    if (query != nullptr && forget != nullptr)
        forget();
    return Capture::unknown;
}

// For code that has no other way: if the capture went unseen, its wait fails with the runtime's
// error.
inline bool is_being_captured(ixb_stream stream) {
    return capture_of(stream) == Capture::yes;
}

} // namespace ixb

#endif
