/* Whether a stream's work is being captured into a graph, which nothing may wait for. */
#ifndef IXB_CAPTURE_H
#define IXB_CAPTURE_H

#include "ixbridge.h"

#ifdef __cplusplus
extern "C" {
#endif

enum capture {
    CAPTURE_NO,
    CAPTURE_YES,
    CAPTURE_UNKNOWN, /* the runtime has no way to ask, or gives no answer */
};

enum capture stream_capture(ixb_stream stream);

#ifdef __cplusplus
}
#endif

#endif
