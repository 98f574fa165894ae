#include "composed/stages.h"

#include "core/config.h"
#include "core/dispatch.h"
#include "core/scratch.h"

static _Thread_local struct {
    void (*queued)(void *context, const char *op);
    void *context;
    unsigned reports;
} watcher;

void ixb_watch_stages(void (*queued)(void *context, const char *op), void *context) {
    watcher.queued = queued;
    watcher.context = context;
}

/* Places the buffers one after another from `memory`. Returns their size, or 0 on overflow. */
static size_t place_buffers(const struct op_call *call, const struct stage_buffer *buffers,
                            size_t count, char *memory) {
    bool on_host = call->device.device_type == IXB_DEVICE_CPU;
    size_t used = 0;
    for (const struct stage_buffer *each = buffers; each < buffers + count; each++) {
        *each->view = view_matrix(memory ? memory + used : NULL, each->type, on_host, each->rows,
                                  each->width);
        size_t bytes = 0;
        if (__builtin_mul_overflow(each->rows * element_size(each->type), each->width, &bytes) ||
            bytes > SIZE_MAX / 16)
            return 0;
        used += (bytes + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    }
    return used;
}

ixb_status stages_acquire(const struct op_call *call, const struct stage_buffer *buffers,
                          size_t count, void **memory) {
    size_t bytes = place_buffers(call, buffers, count, NULL);
    *memory = bytes ? scratch_acquire(call, bytes) : NULL;
    if (*memory) {
        place_buffers(call, buffers, count, *memory);
        return IXB_OK;
    }
    bool own_pool = call->device.device_type != IXB_DEVICE_CPU && !IXB_HAVE_TORCH_CUDA;
    return call_fail(call, IXB_OUT_OF_MEMORY,
                     "no memory for the expanded rows; pass fewer tokens at a time%s",
                     own_pool ? ". A graph capture gets none, as this build has no torch with "
                                "CUDA; capture the single steps with buffers of your own"
                              : "");
}

ixb_status stages_run(const struct op_call *call, struct op_call *stages, size_t count) {
    for (struct op_call *stage = stages; stage < stages + count; stage++) {
        stage->device = call->device;
        stage->stream = call->stream;
        stage->is_reference = call->is_reference;
        unsigned earlier_reports = watcher.reports;
        ixb_status status = dispatch(stage);
        if (status != IXB_OK)
            return call_fail(call, status, "%s", ixb_last_error());
        /* A stage that is itself composed has reported its own stages. */
        if (watcher.queued && !call->is_reference && watcher.reports == earlier_reports) {
            watcher.reports++;
            watcher.queued(watcher.context, ixb_operator_name(stage->op));
        }
    }
    return IXB_OK;
}

const char *stages_decline(const struct op_call *call) {
    bool has_allocator = IXB_HAVE_TORCH_CUDA + IXB_HAVE_DEVICE > 0;
    return call->device.device_type == IXB_DEVICE_CPU || has_allocator
               ? NULL
               : "this build has neither device kernels nor a torch that supports the card";
}
