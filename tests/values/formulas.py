"""Each operator as a PyTorch formula in fp64. They share no code with any provider."""

import torch
import torch.nn.functional as F


def silu_and_mul(x):
    gate, up = x.double().chunk(2, dim=-1)
    return F.silu(gate) * up


def rms_norm(x, weight, eps):
    x = x.double()
    return x / torch.sqrt(x.square().mean(-1, keepdim=True) + eps) * weight.double()


def fused_add_rms_norm(x, residual, weight, eps):
    total = x.double() + residual.double()
    return rms_norm(total, weight, eps), total


def gated_rms_norm(x, gate, weight, eps):
    return rms_norm(x, weight, eps) * F.silu(gate.double())


def gemma_rms_norm(x, weight, eps, residual):
    total = x.double() if residual is None else x.double() + residual.double()
    return rms_norm(total, 1 + weight.double(), eps), total


def rotary_embedding(positions, x, head_size, cos_sin_cache, is_neox):
    """Each pair is a complex number, and is multiplied by cos + i sin."""
    width = cos_sin_cache.shape[1]
    turn = torch.complex(*cos_sin_cache.double()[positions.flatten()].chunk(2, dim=-1))
    heads = x.double().reshape(positions.numel(), -1, head_size).clone()
    halves = slice(0, width // 2), slice(width // 2, width)
    real, imaginary = halves if is_neox else (slice(0, width, 2), slice(1, width, 2))
    turned = torch.complex(heads[..., real], heads[..., imaginary]) * turn[:, None]
    heads[..., real], heads[..., imaginary] = turned.real, turned.imag
    return heads.reshape(x.shape)


def cache_layout(keys, values, rank):
    """[blocks, B, kv_heads, D] keys and values, as the caches whose key cache has that rank."""
    if rank == "transposed":
        return keys.transpose(1, 2), values.transpose(1, 2)
    if rank == 4:
        return keys.transpose(1, 2).contiguous(), values.transpose(1, 2).contiguous()
    grouped = keys.unflatten(3, (-1, 16 // keys.element_size()))
    return grouped.permute(0, 2, 3, 1, 4).contiguous(), values.permute(0, 2, 3, 1).contiguous()


def write_slots(cache, rows, slots):
    """`cache` is [blocks, B, kv_heads, D]."""
    written = cache.clone()
    written.flatten(0, 1)[slots[slots >= 0]] = rows[slots >= 0]
    return written


def paged_attention(query, keys, values, scale, block_tables, context_lens, alibi_slopes):
    """`keys` and `values` are [blocks, B, kv_heads, D]."""
    output = torch.zeros_like(query, dtype=torch.float64)
    share = query.shape[1] // keys.shape[2]
    for seq, length in enumerate(context_lens.tolist()):
        blocks = block_tables[seq, : -(-length // keys.shape[1])].long()
        k, v = (
            cache[blocks].flatten(0, 1)[:length].double().repeat_interleave(share, dim=1)
            for cache in (keys, values)
        )
        scores = scale * torch.einsum("hd,jhd->hj", query[seq].double(), k)
        if alibi_slopes is not None:
            scores += alibi_slopes.double()[:, None] * (torch.arange(length) - (length - 1))
        output[seq] = torch.einsum("hj,jhd->hd", scores.softmax(-1), v)
    return output


def prefill_attention(query, keys, values, scale, block_tables, starts, context_lens, alibi_slopes):
    """`keys` and `values` are [blocks, B, kv_heads, D]."""
    output = torch.zeros_like(query, dtype=torch.float64)
    share = query.shape[1] // keys.shape[2]
    for seq, length in enumerate(context_lens.tolist()):
        first, end = starts[seq : seq + 2].tolist()
        blocks = block_tables[seq, : -(-length // keys.shape[1])].long()
        k, v = (
            cache[blocks].flatten(0, 1)[:length].double().repeat_interleave(share, dim=1)
            for cache in (keys, values)
        )
        ahead = torch.arange(length) - torch.arange(length - (end - first), length)[:, None]
        scores = scale * torch.einsum("ihd,jhd->hij", query[first:end].double(), k)
        if alibi_slopes is not None:
            scores += alibi_slopes.double()[:, None, None] * ahead
        weights = scores.masked_fill(ahead > 0, -torch.inf).softmax(-1)
        output[first:end] = torch.einsum("hij,jhd->ihd", weights, v)
    return output


def _with_states(state, starts, slots, has_state):
    """The tokens of each sequence that has any and is no padding, and its row of `state`."""
    for first, end, slot, has in zip(*(x.tolist() for x in (starts, starts[1:], slots, has_state))):
        if slot >= 0 and end > first:
            yield slice(first, end), state[slot] if has else state[slot].zero_()


def causal_conv1d(x, weight, state, starts, slots, has_state, bias):
    """The output, and the new state."""
    output, state = torch.zeros_like(x, dtype=torch.float64), state.double()
    for tokens, earlier in _with_states(state, starts, slots, has_state):
        inputs = torch.cat([earlier, x[tokens].double().T], dim=1)
        shift = None if bias is None else bias.double()
        sums = F.conv1d(inputs[None], weight.double()[:, None], shift, groups=len(weight))
        output[tokens] = F.silu(sums[0].T)
        earlier.copy_(inputs[:, -earlier.shape[1] :])
    return output, state


def gated_delta_rule(q, k, v, g, beta, state, starts, slots, has_state, scale, normalize):
    """The output, and the new state."""
    q, k, v, g, beta, state = (x.double() for x in (q, k, v, g, beta, state))
    if normalize:
        q, k = (x / torch.sqrt(x.square().sum(-1, keepdim=True) + 1e-6) for x in (q, k))
    q, k = (x.repeat_interleave(v.shape[1] // x.shape[1], dim=1) for x in (q, k))
    output = torch.zeros_like(v)
    for tokens, memory in _with_states(state, starts, slots, has_state):
        for i in range(tokens.start, tokens.stop):
            memory *= g[i].exp()[:, None, None]
            change = beta[i][:, None] * (v[i] - (memory * k[i][:, None]).sum(-1))
            memory += change[:, :, None] * k[i][:, None]
            output[i] = scale * (memory * q[i][:, None]).sum(-1)
    return output, state


def topk_softmax(logits, topk, renormalize):
    ids = logits.double().sort(dim=-1, descending=True, stable=True).indices[..., :topk]
    weights = logits.double().softmax(-1).gather(-1, ids)
    return weights / weights.sum(-1, keepdim=True) if renormalize else weights, ids.int()


def moe_gen_idx(expert_ids, experts):
    dst_src = expert_ids.flatten().sort(stable=True).indices
    sizes = torch.bincount(expert_ids.flatten(), minlength=experts)
    return dst_src.argsort().int(), dst_src.int(), sizes.int()


def moe_expand_input(x, dst_src, topk):
    return x.repeat_interleave(topk, dim=0)[dst_src.long()]


def group_gemm(x, weights, counts, dst_src=None):
    runs = x.double().split(counts.tolist())
    rows = torch.cat([run @ weight.double().T for run, weight in zip(runs, weights)])
    return rows if dst_src is None else rows[dst_src.argsort()]


def moe_combine_result(x, weights):
    return torch.einsum("nkh,nk->nh", x.double().reshape(*weights.shape, -1), weights.double())


def fused_experts(hidden, w13, w2, weights, ids):
    """Every expert on every token, weighted by a routing matrix that is mostly zero."""
    chosen = ids[..., None] == torch.arange(len(w13))
    routing = torch.where(chosen, weights.double()[..., None], 0.0).sum(-2)
    activated = silu_and_mul(torch.einsum("nh,eih->nei", hidden.double(), w13.double()))
    return torch.einsum("nei,ehi,ne->nh", activated, w2.double(), routing)


def fused_moe_forward(hidden, logits, w13, w2, topk, renormalize):
    return fused_experts(hidden, w13, w2, *topk_softmax(logits, topk, renormalize))


def linear(x, weight, bias):
    return F.linear(x.double(), weight.double(), None if bias is None else bias.double())
