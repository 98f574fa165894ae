#include "core/kernel.h"

#include <string.h>

/* A counting sort. The sizes serve as each expert's next free row, and are then restored.
 * Entries that name no expert go last. */
static ixb_status sort_by_expert(const struct op_call *call, int reading) {
    (void)reading;
    const struct moe_gen_idx_args *args = &call->moe_gen_idx;
    const int32_t *ids = args->expert_ids.data;
    int32_t *src_dst = args->src_dst.data;
    int32_t *dst_src = args->dst_src.data;
    int32_t *sizes = args->expert_sizes.data;
    int32_t rows = (int32_t)args->expert_ids.shape[0];
    int64_t experts = args->expert_sizes.shape[0];

    memset(sizes, 0, (size_t)experts * sizeof *sizes);
    for (int32_t source = 0; source < rows; source++)
        if (ids[source] >= 0)
            sizes[ids[source]]++;
    int32_t start = 0;
    for (int64_t expert = 0; expert < experts; expert++) {
        int32_t size = sizes[expert];
        sizes[expert] = start;
        start += size;
    }
    for (int32_t source = 0; source < rows; source++) {
        int32_t destination = ids[source] >= 0 ? sizes[ids[source]]++ : start++;
        src_dst[source] = destination;
        dst_src[destination] = source;
    }
    for (int64_t expert = experts - 1; expert > 0; expert--)
        sizes[expert] -= sizes[expert - 1];
    return IXB_OK;
}

IXB_KERNEL(host_moe_gen_idx) = {.run = sort_by_expert};
