#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "core/capture.h"

#include <dlfcn.h>
#include <pthread.h>

typedef int capture_query(ixb_stream stream, int *status);

char capture_stand_in;

static capture_query *ask_runtime, *ask_driver;
static int (*forget_error)(void);

/* CoreX 3.2.3 is not known to have either query, so they are looked up and never imported. */
static void find_queries(void) {
    ask_runtime = (capture_query *)dlsym(RTLD_DEFAULT, "cudaStreamIsCapturing");
    ask_driver = (capture_query *)dlsym(RTLD_DEFAULT, "cuStreamIsCapturing");
    forget_error = (int (*)(void))dlsym(RTLD_DEFAULT, "cudaGetLastError");
}

enum capture_state stream_capture(ixb_stream stream) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!stream) /* the default stream cannot be captured */
        return CAPTURE_NO;
    if (stream == &capture_stand_in)
        return CAPTURE_YES;
    pthread_once(&once, find_queries);
    capture_query *ask = ask_runtime ? ask_runtime : ask_driver;
    int status = 0;
    if (ask && ask(stream, &status) == 0)
        return status == 0 ? CAPTURE_NO : CAPTURE_YES;
    /* A query that failed would be blamed on the caller's next launch. */
    if (ask_runtime && forget_error)
        forget_error();
    return CAPTURE_UNKNOWN;
}
