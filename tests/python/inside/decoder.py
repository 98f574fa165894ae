"""A decoder layer made of the operators, as a serving engine would call them."""

import torch
from python.inside import samples
from python.inside.samples import BLOCK_SIZE, EXPERTS, HEAD_SIZE, HEADS, HIDDEN, KV_HEADS, TOPK

STEPS = 7
# The step at which each sequence joins. Until then it is padding: no slot and no context.
STARTS = torch.tensor([0, 0, 2, 5])
BLOCK_TABLES = torch.tensor([[7, 0], [3, 12], [5, 1], [9, -1]], dtype=torch.int32)
QKV_WIDTHS = [HEADS * HEAD_SIZE, KV_HEADS * HEAD_SIZE, KV_HEADS * HEAD_SIZE]
SCALE = HEAD_SIZE**-0.5


def steps(dtype):
    """The arguments of Decoder.step, for each step in turn."""
    generator = torch.Generator().manual_seed(1)
    for step in range(STEPS):
        lengths = (step + 1 - STARTS).clamp(min=0)
        positions = (lengths - 1).clamp(min=0)
        blocks = BLOCK_TABLES[torch.arange(len(STARTS)), positions // BLOCK_SIZE].long()
        slots = (blocks * BLOCK_SIZE + positions % BLOCK_SIZE).masked_fill(lengths == 0, -1)
        hidden = torch.randn(len(STARTS), HIDDEN, generator=generator).to(dtype)
        yield hidden, positions, slots, lengths.int(), step + 1


class Decoder:
    def __init__(self, ops, dtype=torch.float32, layout="hnd"):
        experts = samples.sample("fused_moe_forward", dtype)
        self.ops, self.w13, self.w2 = ops, experts["w13"], experts["w2"]
        self.norms = (1 + 0.1 * torch.randn(2, HIDDEN)).to(dtype).unbind()
        self.qkv = (0.2 * torch.randn(sum(QKV_WIDTHS), HIDDEN)).to(dtype)
        self.qkv_bias = (0.1 * torch.randn(sum(QKV_WIDTHS))).to(dtype)
        self.projection = (0.1 * torch.randn(HIDDEN, HEADS * HEAD_SIZE)).to(dtype)
        self.router = (0.3 * torch.randn(EXPERTS, HIDDEN)).to(dtype)
        angles = torch.arange(STEPS)[:, None] * 100 ** -torch.linspace(0, 1, HEAD_SIZE // 2)
        self.cos_sin = torch.cat([angles.cos(), angles.sin()], 1).to(dtype)
        self.head_mapping = samples.head_mapping()
        self.key_cache, self.value_cache = (
            torch.full(shape, 1e4, dtype=dtype) for shape in samples.cache_shapes(layout, dtype)
        )

    def attention(self, normed, positions, slots, lengths, longest):
        query, key, value = self.ops.linear(normed, self.qkv, self.qkv_bias).split(QKV_WIDTHS, 1)
        self.ops.rotary_embedding(positions, query, key, HEAD_SIZE, self.cos_sin)
        query, key, value = (each.unflatten(1, (-1, HEAD_SIZE)) for each in (query, key, value))
        caches = (self.key_cache, self.value_cache)
        self.ops.reshape_and_cache(key, value, *caches, slots)
        output = query.new_empty(query.shape)
        paging = (BLOCK_TABLES, lengths, BLOCK_SIZE, longest, KV_HEADS)
        self.ops.paged_attention(output, query, *caches, self.head_mapping, SCALE, *paging)
        return self.ops.linear(output.flatten(1), self.projection)

    def experts_by_steps(self, normed, logits):
        weights, ids, _ = self.ops.topk_softmax(logits, TOPK)
        src_dst, dst_src, sizes, _ = self.ops.moe_gen_idx(ids, EXPERTS)
        rows = self.ops.moe_expand_input(normed, src_dst, dst_src, TOPK)
        rows = self.ops.silu_and_mul(self.ops.group_gemm(rows, self.w13, sizes, self.w13.shape[1]))
        rows = self.ops.group_gemm(rows, self.w2, sizes, HIDDEN, dst_to_src=dst_src)
        return self.ops.moe_combine_result(rows, weights)

    def step(self, hidden, *paging):
        """Returns the residual, the router's logits, and the MoE output both fused and by steps."""
        residual, normed = hidden.clone(), torch.empty_like(hidden)
        self.ops.rms_norm(normed, hidden, self.norms[0])
        normed = self.attention(normed, *paging)
        self.ops.fused_add_rms_norm(normed, residual, self.norms[1])
        logits = self.ops.linear(normed, self.router)
        fused = self.ops.fused_moe_forward(normed, logits, self.w13, self.w2, TOPK, EXPERTS)
        return residual, logits, fused, self.experts_by_steps(normed, logits)
