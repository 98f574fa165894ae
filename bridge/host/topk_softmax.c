#include "host/parallel.h"
#include "host/vector.h"

#include <math.h>

/* An insertion sort that keeps `topk` entries. Only a greater logit moves ahead of an earlier one.
 */
static void rank_experts(int32_t *ids, int64_t topk, const float *logits, int64_t experts) {
    float least_kept = 0;
    for (int64_t expert = 0; expert < experts; expert++) {
        float logit = logits[expert];
        if (expert >= topk && !(logit > least_kept))
            continue;
        int64_t last = expert < topk ? expert : topk - 1;
        int64_t place = last;
        for (; place > 0 && logit > logits[ids[place - 1]]; place--)
            ids[place] = ids[place - 1];
        ids[place] = (int32_t)expert;
        least_kept = logits[ids[last]];
    }
}

static void route_token(const void *context, int64_t token, float *spare) {
    const struct topk_softmax_args *args = context;
    int64_t experts = args->gating.shape[1];
    int64_t topk = args->ids.shape[1];
    int32_t *ids = view_row(&args->ids, token);
    float *weights = view_row(&args->weights, token);
    const float *logits =
        floats_read(view_row(&args->gating, token), args->gating.type, experts, spare);
    rank_experts(ids, topk, logits, experts);

    vector_maps->exp_shifted(spare, logits, logits[ids[0]], experts);
    float total = vector_sums->sum(spare, experts);
    for (int64_t k = 0; k < topk; k++)
        weights[k] = spare[ids[k]];
    if (args->renormalize && !isnan(total))
        total = vector_sums->sum(weights, topk);
    for (int64_t k = 0; k < topk; k++)
        weights[k] /= total;
}

static struct parallel_work plan(const struct op_call *call) {
    const int64_t *shape = call->topk_softmax.gating.shape;
    return (struct parallel_work){route_token, &call->topk_softmax, shape[0], 16 * shape[1],
                                  shape[1]};
}

PARALLEL_KERNEL(host_topk_softmax, plan);
