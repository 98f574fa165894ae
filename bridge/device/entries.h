/* The boundary between the provider's C half and what the device compiler builds. */
#ifndef IXB_DEVICE_ENTRIES_H
#define IXB_DEVICE_ENTRIES_H

#include "core/call.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DEVICE_MAX_EXPERTS = 1024,
    DEVICE_MAX_HEAD_SIZE = 256,
    /* Counts within a row are int, since 64-bit division is slow. Two of them may be added. */
    DEVICE_MAX_EXTENT = (1 << 30) - 1,
};

/* Queues a call's work on its stream, with its device current. Returns a cudaError_t. */
typedef int device_queue(const struct op_call *call);

#define IXB_DEVICE_QUEUE(op) device_queue device_queue_##op;
IXB_OPERATORS(IXB_DEVICE_QUEUE)

ixb_status device_run(const struct op_call *call, device_queue *queue,
                      const char *wrong_card_advice);
void *device_acquire(const struct op_call *call, size_t bytes);
void device_release(const struct op_call *call, void *memory);

#ifdef __cplusplus
}
#endif

#endif
