/* The memory in which the first-call check runs a candidate, and the stream that it runs on.
 * A `const char *` result is NULL, or what went wrong. */
#ifndef IXB_FIRST_CALL_CARD_H
#define IXB_FIRST_CALL_CARD_H

#include "core/call.h"

/* Starts as {.real = ...}. */
struct check_memory {
    const struct op_call *real;
    ixb_stream stream;
    size_t bytes;
    char *live; /* NULL if there was no room */
    int previous_device;
    bool is_entered;
    bool is_exhausted; /* what went wrong was a lack of memory */
};

/* Waits for the real call's stream, makes its card current, and takes `bytes` of live memory. */
const char *check_memory_open(struct check_memory *memory, size_t bytes);
/* Copies `size` bytes to `place`, which lies in the live memory. On a card they get there only
 * with check_memory_deliver. */
const char *check_memory_load(struct check_memory *memory, char *place, const char *bytes,
                              size_t size);
/* Queues the loaded bytes behind a delay. A kernel on another stream starts before they arrive. */
const char *check_memory_deliver(struct check_memory *memory);
/* Waits for the check's own stream, and for no other. */
const char *check_memory_drain(struct check_memory *memory);
const char *check_memory_fetch(struct check_memory *memory, char *bytes, const char *place,
                               size_t size);
/* After a failure, waits for all streams first: a kernel on another may still be writing. */
void check_memory_close(struct check_memory *memory, bool has_failed);

#endif
