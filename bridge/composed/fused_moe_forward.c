/* The MoE layer as a chain of the other operators, each on its own best provider. */
#include "core/config.h"
#include "core/dispatch.h"
#include "core/kernel.h"
#include "core/scratch.h"

struct stages {
    struct view weights, ids;            /* the router's choice, [N, K] */
    struct view src_dst, dst_src, sizes; /* its order by expert */
    struct view rows;                    /* each expert's inputs, and later its results */
    struct view gate_up, activated;
};

static _Thread_local void (*stage_watcher)(void *context, const char *op);
static _Thread_local void *stage_context;

void ixb_watch_stages(void (*queued)(void *context, const char *op), void *context) {
    stage_watcher = queued;
    stage_context = context;
}

static struct view flat(const struct view *matrix) {
    return (struct view){
        matrix->data, matrix->type, 1, matrix->on_host, {matrix->shape[0] * matrix->shape[1]}, {1}};
}

/* Places the stages one after another from `memory`. Returns their size, or 0 on overflow. */
static size_t place_stages(struct stages *stages, char *memory, const struct op_call *call) {
    const struct fused_moe_forward_args *args = &call->fused_moe_forward;
    int64_t tokens = args->hidden.shape[0];
    int64_t rows = tokens * args->topk;
    const struct {
        struct view *view;
        enum element_type type;
        int64_t rows, width;
    } plan[] = {
        {&stages->weights, ELEMENT_F32, tokens, args->topk},
        {&stages->ids, ELEMENT_I32, tokens, args->topk},
        {&stages->src_dst, ELEMENT_I32, rows, 1},
        {&stages->dst_src, ELEMENT_I32, rows, 1},
        {&stages->sizes, ELEMENT_I32, args->logits.shape[1], 1},
        {&stages->rows, call->type, rows, args->hidden.shape[1]},
        {&stages->gate_up, call->type, rows, args->w13.shape[1]},
        {&stages->activated, call->type, rows, args->w2.shape[2]},
    };
    size_t used = 0;
    for (size_t i = 0; i < sizeof plan / sizeof *plan; i++) {
        *plan[i].view = view_matrix(memory ? memory + used : NULL, plan[i].type,
                                    args->hidden.on_host, plan[i].rows, plan[i].width);
        size_t bytes = 0;
        if (__builtin_mul_overflow(plan[i].rows * element_size(plan[i].type), plan[i].width,
                                   &bytes) ||
            bytes > SIZE_MAX / 16)
            return 0;
        used += (bytes + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    }
    return used;
}

static ixb_status run_steps(const struct op_call *call, const struct stages *stages) {
    const struct fused_moe_forward_args *args = &call->fused_moe_forward;
    struct view src_dst = flat(&stages->src_dst);
    struct view dst_src = flat(&stages->dst_src);
    struct view sizes = flat(&stages->sizes);
    struct op_call steps[] = {
        {.op = OP_topk_softmax,
         .type = args->logits.type,
         .topk_softmax = {stages->weights, stages->ids, args->logits, args->renormalize}},
        {.op = OP_moe_gen_idx,
         .type = ELEMENT_F32,
         .moe_gen_idx = {src_dst, dst_src, flat(&stages->ids), sizes}},
        {.op = OP_moe_expand_input,
         .type = call->type,
         .moe_expand_input = {stages->rows, args->hidden, src_dst, dst_src, args->topk}},
        {.op = OP_group_gemm,
         .type = call->type,
         .group_gemm = {.output = stages->gate_up, stages->rows, args->w13, sizes}},
        {.op = OP_silu_and_mul,
         .type = call->type,
         .silu_and_mul = {stages->activated, stages->gate_up}},
        /* dst_src puts the results back in source order, which the last step relies on. */
        {.op = OP_group_gemm,
         .type = call->type,
         .group_gemm = {stages->rows, stages->activated, args->w2, sizes, dst_src}},
        {.op = OP_moe_combine_result,
         .type = call->type,
         .moe_combine_result = {args->output, stages->rows, stages->weights}},
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        steps[i].device = call->device;
        steps[i].stream = call->stream;
        ixb_status status = dispatch(&steps[i]);
        if (status != IXB_OK)
            return call_fail(call, status, "%s", ixb_last_error());
        if (stage_watcher)
            stage_watcher(stage_context, ixb_operator_name(steps[i].op));
    }
    return IXB_OK;
}

static ixb_status fail_scratch(const struct op_call *call) {
    bool own_pool = call->device.device_type != IXB_DEVICE_CPU && !IXB_HAVE_TORCH_CUDA;
    return call_fail(call, IXB_OUT_OF_MEMORY,
                     "no memory for the expanded rows; pass fewer tokens at a time%s",
                     own_pool ? ". A graph capture gets none, as this build has no torch with "
                                "CUDA; capture the single steps with buffers of your own"
                              : "");
}

static ixb_status run(const struct op_call *call, int reading) {
    (void)reading;
    struct stages stages;
    size_t bytes = place_stages(&stages, NULL, call);
    char *memory = bytes ? scratch_acquire(call, bytes) : NULL;
    if (!memory)
        return fail_scratch(call);
    place_stages(&stages, memory, call);
    ixb_status status = run_steps(call, &stages);
    scratch_release(call, memory);
    return status;
}

static const char *declines(const struct op_call *call) {
    bool has_allocator = IXB_HAVE_TORCH_CUDA + IXB_HAVE_DEVICE > 0;
    return call->device.device_type == IXB_DEVICE_CPU || has_allocator
               ? NULL
               : "this build has neither device kernels nor a torch that supports the card";
}

IXB_KERNEL(composed_fused_moe_forward) = {run, declines};
