#include "device/sort.cuh"

int device_queue_moe_gen_idx(const op_call *call) {
    const moe_gen_idx_args &args = call->moe_gen_idx;
    return ixb::queue_sort(call, {(const int *)args.expert_ids.data,
                                  (int)args.expert_ids.shape[0],
                                  (int)args.expert_sizes.shape[0],
                                  (int *)args.dst_src.data,
                                  (int *)args.src_dst.data,
                                  (int *)args.expert_sizes.data,
                                  {}});
}
