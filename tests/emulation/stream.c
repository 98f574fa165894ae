/* Streams and graphs. Work runs at once, unless its stream is being captured or is non-blocking.
 * A non-blocking stream runs its work only when the host waits for it, as late as a card may. */
#include "card.h"
#include "fibre.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCK_DEPTH = 64,
};

struct node {
    struct node *next;
    struct emulation_launch launch;
    max_align_t argument[];
};

struct CUgraph_st {
    struct node *first, **end;
    cudaStream_t stream;
    bool spoiled;
};

struct CUstream_st {
    int device;
    bool is_non_blocking;
    struct CUgraph_st pending;
    cudaStream_t next;
};

static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;
static cudaStream_t non_blocking_streams;
static pthread_mutex_t card_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cudaGraph_t capture;

static bool fits(struct emulation_index size, unsigned limit) {
    return size.x && size.y && size.z && size.x <= limit && size.y <= limit && size.z <= limit;
}

static bool card_runs(const char *architectures) {
    const char *card = getenv("IXBRIDGE_TEST_CARD_ARCH");
    return !card || !architectures || strstr(architectures, card);
}

static cudaError_t check_launch(const struct emulation_launch *launch, cudaStream_t stream) {
    struct emulation_index block = launch->block_size;
    if (!fits(launch->grid_size, emulation_settings.max_grid_axis) || !fits(block, MAX_FIBRES) ||
        block.z > MAX_BLOCK_DEPTH || block.x * block.y * block.z > MAX_FIBRES)
        return cudaErrorInvalidConfiguration;
    if (stream && stream->device != card_current_device())
        return cudaErrorInvalidResourceHandle;
    return card_runs(launch->architectures) ? card_fault() : cudaErrorInvalidDeviceFunction;
}

static cudaError_t run_alone(const struct emulation_launch *launch, cudaStream_t stream) {
    pthread_mutex_lock(&card_lock);
    emulation_counts.launches++;
    emulation_counts.default_stream_launches += !stream;
    cudaError_t error = emulation_settings.only_counts ? cudaSuccess : grid_run(launch);
    pthread_mutex_unlock(&card_lock);
    return error;
}

static cudaError_t record(cudaGraph_t graph, const struct emulation_launch *launch) {
    struct node *node = calloc(1, sizeof *node + launch->argument_size);
    if (!node)
        return cudaErrorMemoryAllocation;
    node->launch = *launch;
    node->launch.argument = memcpy(node->argument, launch->argument, launch->argument_size);
    *graph->end = node;
    graph->end = &node->next;
    return cudaSuccess;
}

static void clear_nodes(cudaGraph_t graph) {
    for (struct node *node = graph->first, *next; node; node = next) {
        next = node->next;
        free(node);
    }
    graph->first = NULL;
    graph->end = &graph->first;
}

static bool stream_defers(cudaStream_t stream) {
    return stream && stream->is_non_blocking && !(capture && capture->stream == stream);
}

bool stream_has_pending_work(cudaStream_t stream) {
    pthread_mutex_lock(&pending_lock);
    bool has_work = stream_defers(stream) && stream->pending.first;
    pthread_mutex_unlock(&pending_lock);
    return has_work;
}

cudaError_t streams_finish(cudaStream_t only) {
    cudaError_t error = cudaSuccess;
    pthread_mutex_lock(&pending_lock);
    for (cudaStream_t stream = non_blocking_streams; stream; stream = stream->next) {
        if (only && stream != only)
            continue;
        error = error ? error : emulation_replay(&stream->pending);
        clear_nodes(&stream->pending);
    }
    pthread_mutex_unlock(&pending_lock);
    return error;
}

/* Where a kernel really goes, if the environment plants a launch on the wrong stream. */
static cudaStream_t stray_stream(cudaStream_t given) {
    static cudaStream_t own;
    const char *stray = getenv("IXBRIDGE_TEST_STRAY_STREAM");
    if (!stray)
        return given;
    if (!own && strcmp(stray, "own") == 0)
        cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
    return own;
}

static cudaError_t submit(const struct emulation_launch *launch, cudaStream_t stream) {
    if (!stream_defers(stream))
        return capture && capture->stream == stream ? record(capture, launch)
                                                    : run_alone(launch, stream);
    pthread_mutex_lock(&pending_lock);
    cudaError_t error = record(&stream->pending, launch);
    pthread_mutex_unlock(&pending_lock);
    return error;
}

cudaError_t emulation_queue(const struct emulation_launch *launch, cudaStream_t stream) {
    cudaError_t error = check_launch(launch, stream);
    if (error == cudaSuccess)
        error = submit(launch, launch->kernel ? stray_stream(stream) : stream);
    return card_result(error);
}

cudaError_t emulation_replay(cudaGraph_t graph) {
    cudaError_t error = cudaSuccess;
    for (const struct node *node = graph->first; node && !error; node = node->next)
        error = run_alone(&node->launch, graph->stream);
    return card_result(error);
}

cudaError_t capture_forbid(void) {
    if (!capture)
        return cudaSuccess;
    capture->spoiled = true;
    return card_result(cudaErrorStreamCaptureUnsupported);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode) {
    if (!stream || capture || mode != cudaStreamCaptureModeGlobal)
        return card_result(cudaErrorStreamCaptureUnsupported);
    capture = malloc(sizeof *capture);
    if (!capture)
        return card_result(cudaErrorMemoryAllocation);
    *capture = (struct CUgraph_st){.end = &capture->first, .stream = stream};
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
    if (emulation_settings.capture_query_fails)
        return card_result(cudaErrorInvalidValue);
    *status = cudaStreamCaptureStatusNone;
    if (capture && capture->stream == stream)
        *status =
            capture->spoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
    return card_fault();
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph) {
    if (!capture || capture->stream != stream)
        return card_result(cudaErrorIllegalState);
    *graph = capture;
    capture = NULL;
    if (!(*graph)->spoiled)
        return cudaSuccess;
    cudaGraphDestroy(*graph);
    *graph = NULL;
    return card_result(cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    clear_nodes(graph);
    free(graph);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    cudaError_t error = flags > cudaStreamNonBlocking ? cudaErrorInvalidValue : card_fault();
    if (error != cudaSuccess)
        return card_result(error);
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return card_result(cudaErrorMemoryAllocation);
    **stream =
        (struct CUstream_st){.device = card_current_device(),
                             .is_non_blocking = flags == cudaStreamNonBlocking,
                             .pending = {.end = &(*stream)->pending.first, .stream = *stream}};
    if ((*stream)->is_non_blocking) {
        pthread_mutex_lock(&pending_lock);
        (*stream)->next = non_blocking_streams;
        non_blocking_streams = *stream;
        pthread_mutex_unlock(&pending_lock);
    }
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    cudaError_t error = stream ? streams_finish(stream) : cudaErrorInvalidResourceHandle;
    pthread_mutex_lock(&pending_lock);
    cudaStream_t *link = &non_blocking_streams;
    while (*link && *link != stream)
        link = &(*link)->next;
    if (*link)
        *link = stream->next;
    pthread_mutex_unlock(&pending_lock);
    free(stream);
    return card_result(error);
}

static cudaError_t count_wait(void) {
    __atomic_add_fetch(&emulation_counts.synchronisations, 1, __ATOMIC_RELAXED);
    cudaError_t error = card_fault();
    return error ? error : capture_forbid();
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    cudaError_t error = count_wait();
    return error || !stream ? error : streams_finish(stream);
}

cudaError_t cudaDeviceSynchronize(void) {
    cudaError_t error = count_wait();
    return error ? error : streams_finish(NULL);
}
