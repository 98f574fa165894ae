"""Qwen3.5-MoE on the bridge, with a paged cache, ragged batches and chunked prefill.

PyTorch is left with indices, the embedding's lookup and the gates' elementwise arithmetic.
"""

from __future__ import annotations

from itertools import accumulate
from typing import Any

import ixbridge as ix
import torch
from torch import Tensor

BLOCK, BLOCKS_EACH = 16, 6  # so a sequence holds 96 tokens


class Server:
    """Takes transformers' config and state_dict(). CoreX 3.2.3's kernels want `rank5` caches."""

    def __init__(self, config: Any, weights: dict[str, Tensor], seats: int, rank5: bool = False):
        self.config, self.w, self.eps = config, weights, config.rms_norm_eps
        self.table, self.done = weights["model.embed_tokens.weight"], [0] * seats
        self.blocks = torch.randperm(seats * BLOCKS_EACH, device=self.table.device).view(seats, -1)
        zeros, size, x = self.table.new_zeros, config.head_dim, 16 // self.table.element_size()
        shapes = [(size // x, BLOCK, x), (size, BLOCK)] if rank5 else [(BLOCK, size)] * 2
        self.states = {}
        for layer, kind in enumerate(config.layer_types):
            if kind == "full_attention":
                heads = seats * BLOCKS_EACH, config.num_key_value_heads
                self.states[f"model.layers.{layer}.self_attn"] = [zeros(heads + s) for s in shapes]
                continue
            name = f"model.layers.{layer}.linear_attn"
            channels, _, taps = weights[f"{name}.conv1d.weight"].shape
            sizes = config.linear_value_head_dim, config.linear_key_head_dim
            memory = zeros((seats, config.linear_num_value_heads, *sizes), dtype=torch.float32)
            self.states[name] = [zeros((seats, channels, taps - 1)), memory]
        width = int(size * config.rope_parameters["partial_rotary_factor"])
        rates = config.rope_parameters["rope_theta"] ** -(torch.arange(0, width, 2) / width)
        angles = torch.arange(BLOCKS_EACH * BLOCK)[:, None] * rates
        self.cos_sin = torch.cat([angles.cos(), angles.sin()], 1).to(self.table)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return ix.linear(x, self.w[f"{name}.weight"])

    def norm(self, name: str, x: Tensor, residual: Tensor | None = None) -> Tensor:
        out = x.new_empty(x.shape)
        ix.gemma_rms_norm(out, x, self.w[f"{name}.weight"], self.eps, residual)
        return out

    def attention(self, name: str, x: Tensor) -> Tensor:
        size, (keys, values), most = self.config.head_dim, self.states[name], max(self.done)
        q, gate = self.linear(f"{name}.q_proj", x).view(len(x), -1, 2, size).unbind(2)
        k, v = (self.linear(f"{name}.{p}_proj", x).view(len(x), -1, size) for p in "kv")
        q, k = self.norm(f"{name}.q_norm", q), self.norm(f"{name}.k_norm", k)
        ix.rotary_embedding(self.positions, q, k, size, self.cos_sin)
        ix.reshape_and_cache(k, v, keys, values, self.cache_slots)
        out, scale, tables, ends = torch.empty_like(q), size**-0.5, self.tables, self.lengths
        if (chunk := max(self.sizes)) == 1:
            ix.paged_attention(out, q, keys, values, k.size(1), scale, tables, ends, BLOCK, most)
        else:
            ix.prefill_attention(
                out, q, keys, values, scale, tables, self.starts, ends, chunk, most
            )
        return self.linear(f"{name}.o_proj", (out * gate.sigmoid()).flatten(1))

    def delta_net(self, name: str, x: Tensor) -> Tensor:
        (window, memory), batch = self.states[name], (self.starts, self.seats, self.has_state)
        qkv, z, a, b = (self.linear(f"{name}.in_proj_{p}", x) for p in ("qkv", "z", "a", "b"))
        qkv = ix.causal_conv1d(qkv, self.w[f"{name}.conv1d.weight"][:, 0], window, *batch)
        q, k = qkv[:, : -z.size(1)].view(len(x), 2, -1, memory.size(3)).unbind(1)
        v = qkv[:, -z.size(1) :].view(len(x), -1, memory.size(2))
        step = torch.nn.functional.softplus(a.float() + self.w[f"{name}.dt_bias"])
        g, (out, gated) = -self.w[f"{name}.A_log"].float().exp() * step, v.new_empty((2, *v.shape))
        ix.gated_delta_rule(out, q, k, v, g, b.sigmoid(), memory, *batch, k.size(2) ** -0.5)
        ix.gated_rms_norm(gated, out, z.view_as(out), self.w[f"{name}.norm.weight"], self.eps)
        return self.linear(f"{name}.out_proj", gated.flatten(1))

    def experts(self, name: str, x: Tensor) -> Tensor:
        logits = self.linear(f"{name}.gate", x)
        shares, ids, _ = ix.topk_softmax(logits, self.config.num_experts_per_tok)
        w13, w2 = (self.w[f"{name}.experts.{p}_proj"] for p in ("gate_up", "down"))
        both = [self.linear(f"{name}.shared_expert.{p}_proj", x) for p in ("gate", "up")]
        shared = self.linear(f"{name}.shared_expert.down_proj", ix.silu_and_mul(torch.cat(both, 1)))
        gate = self.linear(f"{name}.shared_expert_gate", x).sigmoid()
        return ix.fused_experts(x, w13, w2, shares, ids) + gate * shared

    def step(self, chunks: dict[int, list[int]]) -> list[Tensor]:
        """Takes the next tokens of some seats, and returns the logits of each one's chunk."""
        places = [(s, self.done[s] + i, t) for s in chunks for i, t in enumerate(chunks[s])]
        owners, at, tokens = self.blocks.new_tensor(list(zip(*places)))
        self.positions, self.cache_slots = at, self.blocks[owners, at // BLOCK] * BLOCK + at % BLOCK
        self.tables, self.sizes = self.blocks[[*chunks]].int(), [*map(len, chunks.values())]
        ints = self.tables.new_tensor
        self.starts, self.seats = ints([0, *accumulate(self.sizes)]), ints([*chunks])
        self.has_state = ints([self.done[s] > 0 for s in chunks])
        self.done = [done + len(chunks.get(s, [])) for s, done in enumerate(self.done)]
        self.lengths = ints([self.done[s] for s in chunks])
        x, residual = self.table[tokens], self.table.new_zeros((len(at), self.table.size(1)))
        for name in self.states:
            layer, _, kind = name.rpartition(".")
            x = self.norm(f"{layer}.input_layernorm", x, residual)
            x = self.attention(name, x) if kind == "self_attn" else self.delta_net(name, x)
            x = self.norm(f"{layer}.post_attention_layernorm", x, residual)
            x = self.experts(f"{layer}.mlp", x)
        logits = self.linear("lm_head", self.norm("model.norm", x, residual))
        return list(torch.split(logits, self.sizes))

    def generate(self, prompts: list[list[int]], count: int, chunk: int) -> tuple[Any, Tensor]:
        """The prompts with `count` greedy tokens more, and the logits of every token fed."""
        if len(prompts) > len(self.done) or max(map(len, prompts)) + count > BLOCKS_EACH * BLOCK:
            raise ValueError(f"there are {len(self.done)} seats of {BLOCKS_EACH * BLOCK} tokens")
        texts, self.done = [list(prompt) for prompt in prompts], [0] * len(self.done)
        logits: list[list[Tensor]] = [[] for _ in prompts]
        while busy := [
            s for s, prompt in enumerate(prompts) if len(texts[s]) < len(prompt) + count
        ]:
            for s, rows in zip(
                busy, self.step({s: texts[s][self.done[s] :][:chunk] for s in busy})
            ):
                logits[s].append(rows)
                if self.done[s] == len(texts[s]):
                    texts[s].append(int(rows[-1].float().argmax()))
        return texts, torch.cat([rows for each in logits for rows in each])
