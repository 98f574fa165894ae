// What several of the ATen operators share.
#ifndef IXB_ATEN_FORMULAS_H
#define IXB_ATEN_FORMULAS_H

#include <algorithm>

#include "aten/product_type.h"
#include "core/wide_product.h"
#include "torch/barrier.h"
#include "torch/tensors.h"

namespace ixb {

inline at::Tensor rms_normalised(const at::Tensor &rows, const at::Tensor &weight, double eps) {
    return rows.mul(rows.square().mean(-1, /*keepdim=*/true).add_(eps).rsqrt_()).mul_(weight);
}

inline at::Tensor silu_of(const at::Tensor &values) {
    return values.sigmoid().mul_(values);
}

// Weights are widened in pieces of at most this many elements.
constexpr int64_t widened_budget = int64_t{1} << 24;

// output = input x transpose(weight) + bias, with sums in fp32 and in pieces that the card's
// library gets right. The bias may be undefined. The CPU's 16-bit product does not sum in fp32 in
// every release of torch, and a card's goes through cuBLASLt if it has a bias.
inline void multiply_into(const at::Tensor &output, const at::Tensor &input,
                          const at::Tensor &weight, const at::Tensor &bias = {}) {
    const at::ScalarType type =
        input.is_cpu() || bias.defined()
            ? at::kFloat
            : card_product_type(input.scalar_type(), at::Context::versionCUDART());
    const int64_t step =
        type == weight.scalar_type()
            ? int64_t{WIDEST_LIBRARY_PRODUCT}
            : std::clamp<int64_t>(widened_budget / weight.size(1), 1, WIDEST_LIBRARY_PRODUCT);
    const at::Tensor rows = input.to(type);
    for (int64_t first = 0; first < weight.size(0); first += step) {
        const int64_t end = first + step;
        const at::Tensor piece = weight.slice(0, first, end).to(type).t();
        output.slice(1, first, end)
            .copy_(bias.defined() ? bias.slice(0, first, end).to(type).addmm(rows, piece)
                                  : rows.mm(piece));
    }
}

// Indices on a device are unchecked, and ATen answers a bad one with an assertion that ends all
// use of the device. So they are forced into [0, limit).
inline at::Tensor safe_indices(const op_call &call, const view &indices, int64_t limit) {
    return as_tensor(call, indices).to(at::kLong).clamp(0, limit - 1);
}

// Which axis of a cache runs over the tokens of a block.
inline int64_t token_axis(const op_call &call) {
    return call.layout == KV_STD ? 3 : 2;
}

// The most elements of keys that attention gathers at once.
constexpr int64_t gather_budget = int64_t{1} << 25;

// A copy of the blocks that `tables` names, as [seqs, kv_heads, positions, D].
inline at::Tensor gather_blocks(const op_call &call, const kv_cache &cache, const view &blocks,
                                const at::Tensor &tables) {
    return as_tensor(call, blocks)
        .index_select(0, tables.flatten())
        .movedim(token_axis(call), 2)
        .reshape({tables.size(0), -1, cache.kv_heads, cache.block_size, cache.head_size})
        .transpose(1, 2)
        .reshape({tables.size(0), cache.kv_heads, -1, cache.head_size});
}

// The same in fp32.
inline at::Tensor gather_context(const op_call &call, const kv_cache &cache, const view &blocks,
                                 const at::Tensor &tables) {
    return gather_blocks(call, cache, blocks, tables).to(at::kFloat);
}

} // namespace ixb

#endif
