"""Calls a stand-in's functions with no adapter between, and prints what became of each case.

    python direct_calls.py LIBRARY <<< '[["rotary(neox=True)", {environment}], ...]'

An at::Tensor is one pointer, so ctypes can pass one by reference. A C++ exception or a fault ends
the process, so each case runs in a fork. Each outcome is right, wrong, refused, died or hung.
"""

import ctypes
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile

import torch

LIBRARY = ctypes.CDLL(sys.argv[1])
EXPORTS = subprocess.check_output(["nm", "-D", "--defined-only", sys.argv[1]], text=True).split()
OLD_API = "_ixformer_torch" in sys.argv[1]


class Given:
    """An optional that holds a tensor. std::optional keeps its flag last, and c10's first."""

    def __init__(self, tensor):
        self.tensor = tensor
        self.words = (1, tensor._cdata) if OLD_API else (tensor._cdata, 1)


def argument(value):
    if isinstance(value, torch.Tensor):
        return (ctypes.c_size_t * 1)(value._cdata)
    if value is None or isinstance(value, Given):
        return (ctypes.c_size_t * 2)(*(value.words if value else (0, 0)))
    if isinstance(value, str):
        text = ctypes.create_string_buffer(value.encode(), 16)
        string = (ctypes.c_size_t * 4)(ctypes.addressof(text), len(value))
        string.text = text
        return string
    return ctypes.c_double(value) if isinstance(value, float) else ctypes.c_long(value)


class Returned(ctypes.Structure):
    """Too large for registers, so it comes back as a tensor does: through a hidden pointer."""

    _fields_ = (("words", ctypes.c_size_t * 4),)


def call(old_name, new_name, *values, returns=None):
    name = old_name if OLD_API else new_name
    (mangled,) = [word for word in EXPORTS if f"{len(name)}{name}E" in word]
    function = LIBRARY[mangled]
    function.restype = returns
    function(*map(argument, values))


def close(actual, expected):
    return torch.allclose(actual.float(), expected.float(), atol=2e-2, rtol=2e-2)


def ints(values):
    return torch.tensor(values, dtype=torch.int32)


def norm(rows, weight):
    return rows / (rows.square().mean(-1, keepdim=True) + 1e-3).sqrt() * weight


def silu(strided=False):
    rows, out = torch.randn(3, 20 if strided else 10)[:, :10], torch.zeros(3, 5)
    call("silu_and_mul_forward", "silu_and_mul", rows, out)
    return close(out, torch.nn.functional.silu(rows[:, :5]) * rows[:, 5:])


def rms_norm(dtype=torch.half):
    rows, weight = torch.randn(3, 7).to(dtype), torch.randn(7).to(dtype)
    guarded = torch.zeros(4, 7, dtype=dtype)
    expected, out = norm(rows.float(), weight), guarded[:3]
    call("rms_norm_forward", "rms_norm", rows, weight, out, *[None] * (not OLD_API), 1e-3)
    return close(out, expected) and not guarded[3].any()


def fused_norm(aliased=False, dtype=torch.half):
    rows, residual, weight = (torch.randn(shape).to(dtype) for shape in ((3, 7), (3, 7), (7,)))
    total = rows.float() + residual
    results = (rows, residual) if OLD_API or aliased else (rows * 0, rows * 0)
    rest = (1e-3, 1.0) if OLD_API else (*results, None, 1.0, 1e-3, False)
    call("fused_add_rms_norm_forward", "residual_rms_norm", rows, residual, weight, *rest)
    return close(results[0], norm(total, weight)) and close(results[1], total)


def rotary(unknown=8, neox=False, width=8):
    positions, angles = torch.tensor([19, 0, 11]), torch.rand(20, width // 2) * 6
    cache, fused = torch.cat([angles.cos(), angles.sin()], 1), torch.randn(3, 24)
    before, query, key = fused.clone(), fused[:, :16], fused[:, 16:]
    rest = (cache, *[unknown] * OLD_API, neox)
    call("vllm_rotary_embedding_neox", "xllm_rotary_embedding", positions, query, key, 8, *rest)

    def pairs(rows):
        split = rows.view(3, 3, 2, 4).transpose(2, 3) if neox else rows.view(3, 3, 4, 2)
        return torch.view_as_complex(split.contiguous())

    turn = torch.polar(torch.ones(3, 1, 4), angles[positions].unsqueeze(1))
    return close(torch.view_as_real(pairs(fused)), torch.view_as_real(pairs(before) * turn))


def lay_out(keys, values, split):
    """From [slots, 2, D] to 3 blocks."""
    keys, values = (rows.unflatten(0, (3, -1)).permute(0, 2, 1, 3) for rows in (keys, values))
    if split:
        keys, values = keys.unflatten(3, (-1, 4)).transpose(2, 3), values.transpose(2, 3)
    return keys.contiguous(), values.contiguous()


def write_cache(stride=256, slot=2, split=OLD_API, narrow=OLD_API):
    fused, flat = torch.randn(3, 4, 64), torch.zeros(2, 48, 2, 64)
    slots = torch.tensor([39, slot, 16])
    caches, key, value = lay_out(*flat.clone(), split), fused[:, :2], fused[:, 2:]
    names = ("vllm_cache_ops_reshape_and_cache", "xllm_reshape_and_cache")
    call(*names, key, value, *caches, slots.int() if narrow else slots, stride, stride)
    flat[0, slots], flat[1, slots] = key, value
    return all(map(torch.equal, caches, lay_out(*flat, split)))


def attention(unknown=384, limit=20, table_type=torch.int32, size=64, block=16, graph=False):
    flat, query = torch.randn(2, 3 * block, 2, size), torch.randn(2, 6, size)[:, :4]
    out = torch.zeros(2, 4, size)
    slopes, table = torch.rand(4), torch.tensor([[2, 0], [1, 0]], dtype=table_type)
    heads = ints([0, 0, 1, 1]) if OLD_API else 2
    common = (out, query, *lay_out(*flat, OLD_API), heads, 0.3, table, ints([18, 3]), block, limit)
    rest = (Given(slopes), True, -1, -1, 0.0, graph, False, None)
    rest = (unknown, False, Given(slopes)) if OLD_API else rest
    names = ("vllm_single_query_cached_kv_attention", "xllm_paged_attention")
    call(*names, *common, *rest, returns=None if OLD_API else Returned)

    def expected(row, slots):
        keys, values = flat[:, slots].repeat_interleave(2, 2)
        bias = slopes[:, None] * torch.arange(1 - len(slots), 1)
        scores = 0.3 * torch.einsum("hd,thd->ht", row, keys) + bias
        return torch.einsum("ht,thd->hd", scores.softmax(1), values)

    contexts = [*range(2 * block, 3 * block), *range(block)][:18], [block, block + 1, block + 2]
    return all(map(close, out, map(expected, query, contexts)))


def prefill(tokens=(2, 1), size=64, block=16, window=-1, dtype=torch.half, context_sums=(0, 5, 10)):
    """Each sequence has one block, and a context of 5."""
    keys, values = torch.randn(2, 2, 1, block, size).to(dtype)
    query = torch.randn(3, 1, size).to(dtype)
    out, sums = torch.zeros_like(query), (ints([0, tokens[0], 3]), ints(context_sums))
    options = (3, 5, True, window, -1, 0.3, 0.0, False, None, None, None)
    name = "ixinfer_flash_attn_unpad_with_block_tables"
    call(None, name, query, keys, values, out, ints([[1], [0]]), *sums, *options, returns=Returned)

    def expected(row, page, seen):
        weights = (0.3 * keys[page, 0, :seen].float() @ row[0].float()).softmax(0)
        return weights @ values[page, 0, :seen].float()

    return all(map(close, out, map(expected, query, (1, 1, 0), (4, 5, 5))))


def delta_rule(slots=(2, 1), size=128, dtype=torch.bfloat16, flag_type=torch.int32, g_type=None):
    """Each sequence has one token. Query and key are not of length 1, and must be left so."""
    query, key, value = (torch.randn(3, 2, 1, size) / 4).to(dtype)
    state, out, offsets = torch.randn(3, 1, size, size), torch.zeros_like(value), ints([0, 1, 2])
    decayed = state[:, 0] / torch.e
    gates = -torch.ones(2, 1, dtype=g_type), torch.ones(2, 1, dtype=dtype) / 2
    sequences = state, torch.ones(2, dtype=flag_type), offsets, offsets, ints(slots)
    call(None, "chunk_gated_delta_rule", query, key, value, out, *gates, *sequences, 0.5, None)

    def is_right(token, slot):
        q, k, v = (x[token, 0].float() for x in (query, key, value))
        wanted = decayed[slot] + torch.outer((v - decayed[slot] @ k) / 2, k)
        return close(state[slot, 0], wanted) and close(out[token], wanted @ q / 2)

    return all(map(is_right, (0, 1), slots))


def linear(dtype=torch.half, act_type=-1):
    rows, weight, bias = (torch.randn(shape).to(dtype) for shape in ((3, 5), (4, 5), (4,)))
    out = torch.zeros(3, 4, dtype=dtype)
    rest = (Given(bias), Given(out)) if OLD_API else (act_type, Given(bias), Given(out), 0)
    call("ixformer_linear", "ixformer_linear", rows, weight, *rest, returns=Returned)
    return close(out, rows.float() @ weight.float().T + bias)


def one_row_linear(rows=1, k=32, n=2):
    row, weight, out = (torch.randn(shape).half() for shape in ((rows, k), (n, k), (rows, n)))
    rest = (None,) if OLD_API else (None, Given(out))
    call("ixformer_linear_ex", "ixformer_linear_ex", row, weight, *rest, returns=Returned)
    return OLD_API or close(out, row.float() @ weight.float().T)


def experts(output_n=10, restore=True, dtype=torch.half):
    rows, gating = torch.randn(5, 6).to(dtype), torch.randn(5, 4)
    matrices, weights = torch.randn(4, 3, 6).to(dtype), torch.zeros(5, 2)
    ids, unused = ints([[0, 0]] * 5), ints([[0, 0]] * 5)
    src_dst, dst_src, sizes = ints([0] * 10), ints([0] * 10), ints([0] * 4)
    spread, product, out = (torch.zeros(shape, dtype=dtype) for shape in ((10, 6), (10, 3), (5, 3)))
    call("", "topk_softmax", weights, ids, unused, gating, True)
    call("", "moe_compute_token_index_api", ids, src_dst, dst_src, sizes, None, None, None, 0, 4, 4)
    call("", "moe_expand_input", spread, rows, dst_src, Given(src_dst), 10, 2)
    order = Given(dst_src) if restore else None
    call(
        "",
        "moe_w16a16_group_gemm",
        product,
        spread,
        matrices,
        sizes,
        order,
        None,
        "TN",
        0,
        output_n,
    )
    call("", "moe_output_reduce_sum", out, product.view(5, 2, 3), Given(weights), None, None, 1.0)
    best, chosen = gating.topk(2)
    mixed = torch.einsum("tk,tknh,th->tn", best.softmax(1), matrices[chosen].float(), rows.float())
    return close(out, mixed)


def outcome(expression, environment):
    with tempfile.TemporaryFile() as errors:
        child = os.fork()
        if child == 0:
            os.dup2(errors.fileno(), 2)
            os.environ.update(environment)
            signal.alarm(1 if "hang" in str(environment) else 60)
            try:
                os._exit(0 if eval(expression) else 3)
            finally:
                os._exit(4)
        status = os.waitpid(child, 0)[1]
        errors.seek(0)
        if b"stand-in ixformer needs" in errors.read():
            return "refused"
    if os.WIFSIGNALED(status):
        return "hung" if os.WTERMSIG(status) == signal.SIGALRM else "died"
    return {0: "right", 3: "wrong", 4: "raised"}[os.WEXITSTATUS(status)]


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    torch.manual_seed(1)
    torch.set_num_threads(1)
    print(json.dumps([outcome(*case) for case in json.load(sys.stdin)]))
