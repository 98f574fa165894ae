#include "worker/problem.h"

#include "worker/api.h"

// With an awkward width, rows 3 and 13 start at no multiple of 16 bytes; rows 8 and 56 always do.
static const struct variation variations[INPUTS_A_SHAPE] = {
    {"plain", 0, 0, false, false, false},
    {"from row 8, other options", 8, 0, false, true, false},
    {"awkward widths", 0, 0, true, false, false},
    {"awkward widths from row 3, other options", 3, 0, true, true, false},
    {"strided from row 56", 56, 64, false, false, false},
    {"awkward and strided from row 13", 13, 8, true, false, false},
    {"awkward widths from row 56, other options", 56, 0, true, true, false},
    {"all strided and misaligned from row 3, other options", 3, 5, false, true, true},
};

static struct shape awkward_shape(struct shape shape) {
    shape.tokens += 2;
    shape.hidden += 3;
    shape.intermediate += 5;
    shape.experts += 1;
    shape.context += 3;
    // Kernels are written for a few head sizes. These two are among them, yet no powers of two.
    shape.head_size = shape.head_size == 80 ? 96 : 80;
    return shape;
}

#define PROBLEM_MAKER_NAME(name) make_##name,

void problem_make(struct problem *problem, const struct job *job, int case_index, size_t shape,
                  size_t input) {
    static void (*const makers[])(struct problem *) = {IXB_OPERATORS(PROBLEM_MAKER_NAME)};
    const struct variation *variation = &variations[input];
    const struct shape *given = &job->shapes.items[shape];
    *problem = (struct problem){
        .op = job->op,
        .case_index = case_index,
        .type = case_type(case_index),
        .shape = variation->awkward ? awkward_shape(*given) : *given,
        .variation = variation,
        .random =
            ((job->seed * OPERATOR_COUNT + job->op) * MAX_SHAPES + shape) * INPUTS_A_SHAPE + input,
        .slack = 1,
    };
    makers[job->op](problem);
}

struct operand *problem_add(struct problem *problem, const char *name, enum use use,
                            enum element_type type, enum placing placing, const int64_t *shape) {
    struct operand *operand = &problem->operands[problem->count++];
    *operand = (struct operand){.name = name, .use = use, .type = type};
    double elements = 1;
    for (; shape[operand->rank]; operand->rank++) {
        operand->shape[operand->rank] = shape[operand->rank];
        elements *= (double)shape[operand->rank];
    }
    if (elements > 0x1p40)
        arena_exhausted();
    const struct variation *variation = problem->variation;
    int64_t first_row = variation->first_row;
    // Each operand has its own stride, so that swapped strides show.
    int64_t gap = placing == PLACE_DENSE ? 0 : variation->gap * (2 * problem->count - 1);
    if (placing == PLACE_WEIGHTS) {
        first_row = variation->odd_weights;
        gap *= variation->odd_weights;
    }
    // Large and finite in each float type, so a stray read spoils the result too. Each operand has
    // its own, so that a copy from one guard to another shows.
    unsigned char guard = (unsigned char)(0x70 + problem->count);
    operand_lay_out(&problem->arena, operand, first_row, gap, guard);
    return operand;
}

struct operand *problem_add_random(struct problem *problem, const char *name, enum use use,
                                   enum placing placing, double limit, const int64_t *shape) {
    struct operand *operand = problem_add(problem, name, use, problem->type, placing, shape);
    operand_fill(operand, &problem->random, -limit, limit);
    return operand;
}

void problem_leave_out(struct problem *problem) {
    problem->count++;
}

double problem_traffic(const struct problem *problem) {
    double bytes = 0;
    for (const struct operand *each = problem->operands; each < problem->operands + problem->count;
         each++)
        bytes += (double)(each->shape[0] * each->row_size * element_size(each->type)) *
                 each->share * (each->use == USE_UPDATE ? 2 : 1);
    return bytes;
}

ixb_status problem_call(const struct problem *problem, const ixb_tensor *const *t,
                        ixb_stream stream) {
    double real = problem->real;
    int64_t integer = problem->integer;
    switch (problem->op) {
    case OP_silu_and_mul:
        return api.silu_and_mul(t[0], t[1], stream);
    case OP_rms_norm:
        return api.rms_norm(t[0], t[1], t[2], real, stream);
    case OP_fused_add_rms_norm:
        return api.fused_add_rms_norm(t[0], t[1], t[2], real, stream);
    case OP_rotary_embedding:
        return api.rotary_embedding(t[0], t[1], t[2], integer, t[3], problem->flag, stream);
    case OP_reshape_and_cache:
        return api.reshape_and_cache(t[0], t[1], t[2], t[3], t[4], stream);
    case OP_paged_attention:
        return api.paged_attention(t[0], t[1], t[2], t[3], real, t[4], t[5], integer, t[6], stream);
    case OP_topk_softmax:
        return api.topk_softmax(t[0], t[1], t[2], problem->flag, stream);
    case OP_moe_gen_idx:
        return api.moe_gen_idx(t[0], t[1], t[2], t[3], stream);
    case OP_moe_expand_input:
        return api.moe_expand_input(t[0], t[1], t[2], t[3], integer, stream);
    case OP_group_gemm:
        return api.group_gemm(t[0], t[1], t[2], t[3], t[4], stream);
    case OP_moe_combine_result:
        return api.moe_combine_result(t[0], t[1], t[2], stream);
    case OP_fused_moe_forward:
        return api.fused_moe_forward(t[0], t[1], t[2], t[3], t[4], integer, problem->flag, stream);
    default:
        return api.linear(t[0], t[1], t[2], t[3], stream);
    }
}
