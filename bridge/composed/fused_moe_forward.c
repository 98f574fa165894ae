/* The MoE layer: the router, and then the experts. */
#include "composed/stages.h"
#include "core/scratch.h"

static ixb_status run(const struct op_call *call, int reading) {
    (void)reading;
    const struct fused_moe_forward_args *args = &call->fused_moe_forward;
    struct view weights;
    struct view ids;
    const struct stage_buffer buffers[] = {
        {&weights, ELEMENT_F32, args->hidden.shape[0], args->topk},
        {&ids, ELEMENT_I32, args->hidden.shape[0], args->topk},
    };
    void *memory = NULL;
    ixb_status status = stages_acquire(call, buffers, sizeof buffers / sizeof *buffers, &memory);
    if (status != IXB_OK)
        return status;
    struct op_call stages[] = {
        {.op = OP_topk_softmax,
         .type = args->logits.type,
         .topk_softmax = {weights, ids, args->logits, args->renormalize}},
        {.op = OP_fused_experts,
         .type = call->type,
         .fused_experts = {args->output, args->hidden, args->w13, args->w2, weights, ids, false}},
    };
    status = stages_run(call, stages, sizeof stages / sizeof *stages);
    scratch_release(call, memory);
    return status;
}

IXB_KERNEL(composed_fused_moe_forward) = {.run = run, .declines = stages_decline};
