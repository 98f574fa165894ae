/* Events. As on a slow card, one counts as reached only after the host has waited for the card. */
#define _POSIX_C_SOURCE 200809L
#include "card.h"

#include <stdlib.h>
#include <time.h>

struct CUevent_st {
    bool recorded, timed;
    unsigned synchronisations_before;
    struct timespec time;
    cudaStream_t behind; /* the non-blocking stream that has yet to reach it, or NULL */
};

static unsigned synchronisations(void) {
    return __atomic_load_n(&emulation_counts.synchronisations, __ATOMIC_RELAXED);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    cudaError_t error = card_fault();
    if (error != cudaSuccess)
        return error;
    *event = calloc(1, sizeof **event);
    if (!*event)
        return card_result(cudaErrorMemoryAllocation);
    (*event)->timed = !(flags & cudaEventDisableTiming);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, 0);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    if (event && event->behind)
        streams_finish(event->behind);
    free(event);
    return cudaSuccess;
}

static void stamp(void (*unused)(void), const void *argument) {
    (void)unused;
    cudaEvent_t event = *(const cudaEvent_t *)argument;
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->behind = NULL;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    event->recorded = true;
    event->synchronisations_before = synchronisations();
    if (!stream_has_pending_work(stream)) {
        stamp(NULL, (const void *)&event);
        return card_fault();
    }
    event->behind = stream;
    struct emulation_launch launch =
        emulation_single_thread(stamp, (const void *)&event, sizeof(cudaEvent_t));
    return emulation_queue(&launch, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    if (event->behind || (event->recorded && event->synchronisations_before == synchronisations()))
        return card_result(cudaErrorNotReady);
    return capture_forbid();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return event ? cudaDeviceSynchronize() : card_result(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    if (event && event->behind && event->behind != stream)
        streams_finish(event->behind);
    return event && flags == 0 ? card_fault() : card_result(cudaErrorInvalidValue);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    if (!start->recorded || !end->recorded || !start->timed || !end->timed)
        return card_result(cudaErrorInvalidResourceHandle);
    *milliseconds = (float)(end->time.tv_sec - start->time.tv_sec) * 1e3f +
                    (float)(end->time.tv_nsec - start->time.tv_nsec) / 1e6f;
    return cudaEventQuery(end);
}
