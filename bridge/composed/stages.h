/* What composed operators share: memory for their intermediate results, and running their stages.
 */
#ifndef IXB_COMPOSED_STAGES_H
#define IXB_COMPOSED_STAGES_H

#include "core/kernel.h"

/* A contiguous matrix on the call's device. */
struct stage_buffer {
    struct view *view;
    enum element_type type;
    int64_t rows, width;
};

/* Points the views into one piece of scratch memory, which the caller releases. */
ixb_status stages_acquire(const struct op_call *call, const struct stage_buffer *buffers,
                          size_t count, void **memory);

/* Runs each stage on its own best provider, on the call's device and stream. */
ixb_status stages_run(const struct op_call *call, struct op_call *stages, size_t count);

/* An op_kernel's `declines`. */
const char *stages_decline(const struct op_call *call);

#endif
