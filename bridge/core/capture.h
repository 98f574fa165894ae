/* Whether a stream is being captured into a graph. Nothing may wait for such a stream. */
#ifndef IXB_CAPTURE_H
#define IXB_CAPTURE_H

#include "ixbridge.h"

#ifdef __cplusplus
extern "C" {
#endif

enum capture_state {
    CAPTURE_NO,
    CAPTURE_YES,
    CAPTURE_UNKNOWN,
};

/* Its address is a stream that counts as captured, for asking a kernel what it declines then. */
extern char capture_stand_in;

enum capture_state stream_capture(ixb_stream stream);

/* For code that has no other way: if the capture went unseen, its wait fails with the runtime's
 * error. */
static inline bool is_being_captured(ixb_stream stream) {
    return stream_capture(stream) == CAPTURE_YES;
}

#ifdef __cplusplus
}
#endif

#endif
