#include "aten/formulas.h"

namespace ixb {

// `angles` is fp32 [N, 1, width]: each token's cosines, then its sines.
static void rotate_heads(const op_call &call, const view &tokens, const at::Tensor &angles) {
    const rotary_embedding_args &args = call.rotary_embedding;
    const int64_t width = angles.size(2), half = width / 2;
    const at::Tensor cos = angles.narrow(2, 0, half), sin = angles.narrow(2, half, half);
    const at::Tensor heads = as_tensor(call, tokens).view({tokens.shape[0], -1, args.head_size});
    const at::Tensor first = args.is_neox ? heads.narrow(2, 0, half) : heads.slice(2, 0, width, 2);
    const at::Tensor second =
        args.is_neox ? heads.narrow(2, half, half) : heads.slice(2, 1, width, 2);

    const at::Tensor a = first.to(at::kFloat), b = second.to(at::kFloat);
    const at::Tensor rotated_first = a.mul(cos).sub_(b.mul(sin));
    second.copy_(b.mul(cos).add_(a.mul(sin)));
    first.copy_(rotated_first);
}

IXB_TORCH_KERNEL(aten_rotary_embedding, takes_any_call) {
    const rotary_embedding_args &args = call.rotary_embedding;
    const at::Tensor positions = safe_indices(call, args.positions, args.cos_sin_cache.shape[0]);
    const at::Tensor angles =
        as_tensor(call, args.cos_sin_cache).index_select(0, positions).to(at::kFloat).unsqueeze(1);
    rotate_heads(call, args.query, angles);
    if (args.key.data != nullptr)
        rotate_heads(call, args.key, angles);
}

} // namespace ixb
