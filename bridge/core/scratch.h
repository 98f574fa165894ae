/* Temporary memory on a call's device. */
#ifndef IXB_SCRATCH_H
#define IXB_SCRATCH_H

#include "core/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Memory is aligned to SCRATCH_ALIGNMENT. Release is ordered on the call's stream: work that is
 * already queued there may still use the memory. */
struct scratch_allocator {
    void *(*acquire)(const struct op_call *call, size_t bytes); /* NULL when there is none */
    void (*release)(const struct op_call *call, void *memory);
};

enum {
    SCRATCH_ALIGNMENT = 256
};

extern const struct scratch_allocator torch_cuda_allocator; /* if IXB_HAVE_TORCH_CUDA */
extern const struct scratch_allocator device_allocator;     /* if IXB_HAVE_DEVICE */

/* Prefers torch's caching allocator, which shares the caller's pool and works in a graph. */
void *scratch_acquire(const struct op_call *call, size_t bytes);
void scratch_release(const struct op_call *call, void *memory);

#ifdef __cplusplus
}
#endif

#endif
