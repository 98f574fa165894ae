#include "core/capture.h"

/* Weak, since CoreX 3.2.3 is not known to have the first, and a build may have no runtime. */
#pragma GCC visibility push(default)
__attribute__((weak)) int cudaStreamIsCapturing(ixb_stream stream, int *status);
__attribute__((weak)) int cudaGetLastError(void);
#pragma GCC visibility pop

enum capture stream_capture(ixb_stream stream) {
    if (!stream)
        return CAPTURE_NO; /* the default stream cannot be captured */
    if (!cudaStreamIsCapturing)
        return CAPTURE_UNKNOWN;
    int status = 0;
    if (cudaStreamIsCapturing(stream, &status) == 0)
        return status == 0 ? CAPTURE_NO : CAPTURE_YES;
    cudaGetLastError(); /* or the caller's next launch would be blamed */
    return CAPTURE_UNKNOWN;
}
