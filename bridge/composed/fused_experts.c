/* The experts of a MoE layer as a chain of the other operators. */
#include "composed/stages.h"
#include "core/scratch.h"

struct intermediates {
    struct view src_dst, dst_src, sizes; /* the routing's order by expert */
    struct view rows;                    /* each expert's inputs, and later its results */
    struct view gate_up, activated;
};

static struct view flat(const struct view *matrix) {
    return (struct view){
        matrix->data, matrix->type, 1, matrix->on_host, {matrix->shape[0] * matrix->shape[1]}, {1}};
}

static ixb_status run_stages(const struct op_call *call, const struct intermediates *made) {
    const struct fused_experts_args *args = &call->fused_experts;
    struct view src_dst = flat(&made->src_dst);
    struct view dst_src = flat(&made->dst_src);
    struct view sizes = flat(&made->sizes);
    struct view none = {0};
    struct op_call stages[] = {
        {.op = OP_moe_gen_idx,
         .type = ELEMENT_F32,
         .moe_gen_idx = {src_dst, dst_src, flat(&args->ids), sizes, args->may_skip}},
        {.op = OP_moe_expand_input,
         .type = call->type,
         .moe_expand_input = {made->rows, args->hidden, src_dst, dst_src, args->ids.shape[1]}},
        {.op = OP_group_gemm,
         .type = call->type,
         .group_gemm = {made->gate_up, made->rows, args->w13, sizes, none, args->may_skip}},
        {.op = OP_silu_and_mul,
         .type = call->type,
         .silu_and_mul = {made->activated, made->gate_up}},
        /* dst_src puts the results back in source order, which the last stage relies on. */
        {.op = OP_group_gemm,
         .type = call->type,
         .group_gemm = {made->rows, made->activated, args->w2, sizes, dst_src, args->may_skip}},
        {.op = OP_moe_combine_result,
         .type = call->type,
         .moe_combine_result = {args->output, made->rows, args->weights,
                                args->may_skip ? args->ids : none, sizes.shape[0]}},
    };
    return stages_run(call, stages, sizeof stages / sizeof *stages);
}

static ixb_status run(const struct op_call *call, int reading) {
    (void)reading;
    const struct fused_experts_args *args = &call->fused_experts;
    int64_t rows = args->ids.shape[0] * args->ids.shape[1];
    struct intermediates made;
    const struct stage_buffer buffers[] = {
        {&made.src_dst, ELEMENT_I32, rows, 1},
        {&made.dst_src, ELEMENT_I32, rows, 1},
        {&made.sizes, ELEMENT_I32, args->w13.shape[0], 1},
        {&made.rows, call->type, rows, args->hidden.shape[1]},
        {&made.gate_up, call->type, rows, args->w13.shape[1]},
        {&made.activated, call->type, rows, args->w2.shape[2]},
    };
    void *memory = NULL;
    ixb_status status = stages_acquire(call, buffers, sizeof buffers / sizeof *buffers, &memory);
    if (status == IXB_OK)
        status = run_stages(call, &made);
    scratch_release(call, memory);
    return status;
}

IXB_KERNEL(composed_fused_experts) = {.run = run, .declines = stages_decline};
