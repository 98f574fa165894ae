"""The work of a gated delta net, with peers in plain PyTorch: a card's host has no recent
transformers. In decode each token is a sequence, and in prefill they are one.
"""

import math

import torch
import torch.nn.functional as F
from benchmarks.host import DELTA_SIZE, KEY_HEADS, TAPS, VALUE_HEADS, decoding

CHANNELS = (2 * KEY_HEADS + VALUE_HEADS) * DELTA_SIZE
SCALE, CHUNK = DELTA_SIZE**-0.5, 64


def sequences_of(count, tokens):
    starts, slots, has_state = decoding(count)
    return starts * (tokens // count), slots, has_state


def causal_conv1d(tokens, sequences):
    (x, out), weight = torch.randn(2, tokens, CHANNELS), torch.randn(CHANNELS, TAPS)
    state = torch.randn(sequences, CHANNELS, TAPS - 1)
    arguments = out, x, weight, state.clone(), *sequences_of(sequences, tokens), None

    def eager():
        inputs = torch.cat([state, x.view(sequences, -1, CHANNELS).mT], dim=2)
        state.copy_(inputs[:, :, 1 - TAPS :])
        return F.silu(F.conv1d(inputs, weight[:, None], groups=CHANNELS)).mT.reshape(x.shape)

    return arguments, eager


def causal_conv1d_decode(tokens):
    return causal_conv1d(tokens, tokens)


def causal_conv1d_prefill(tokens):
    return causal_conv1d(tokens, 1)


def unit_heads(x):
    x = x.float()
    x = x * torch.rsqrt(x.square().sum(-1, keepdim=True) + 1e-6)
    return x.repeat_interleave(VALUE_HEADS // KEY_HEADS, dim=1)


def one_step(q, k, v, g, beta, state):
    state.mul_(g.exp()[..., None, None])
    change = beta[..., None, None] * (v[..., None] - state @ k[..., None])
    return (state.addcmul_(change, k[:, :, None]) @ q[..., None])[..., 0]


def in_chunks(q, k, v, g, beta, states):
    """Solves for each chunk's changes at once, and carries only the state from chunk to chunk."""
    size, state = math.gcd(len(q), CHUNK), states[0]
    q, k, v, g, beta = (
        x.unflatten(0, (-1, size)).transpose(1, 2) for x in (q, k, v, g[..., None], beta[..., None])
    )
    decays = g.cumsum(2)
    between = (decays - decays.mT).tril().exp().tril()
    system = (beta * k @ k.mT * between).tril(-1)
    sides = beta * torch.cat([v, k * decays.exp()], dim=-1)
    solved = torch.linalg.solve_triangular(system, sides, upper=False, unitriangular=True)
    scores, last = q @ k.mT * between, decays[:, :, -1:]
    q, k, outputs = q * decays.exp(), k * (last - decays).exp(), []
    for at, (fresh, recalled) in enumerate(zip(*solved.chunk(2, dim=-1))):
        changes = fresh - recalled @ state.mT
        outputs.append(q[at] @ state.mT + scores[at] @ changes)
        state.mul_(last[at].exp()).baddbmm_(changes.mT, k[at])
    return torch.cat(outputs, dim=1).transpose(0, 1)


def gated_delta_rule(tokens, sequences, rule):
    query, key = torch.randn(2, tokens, KEY_HEADS, DELTA_SIZE)
    value, out = torch.randn(2, tokens, VALUE_HEADS, DELTA_SIZE)
    g, beta = torch.rand(tokens, VALUE_HEADS).float() / -16, torch.rand(tokens, VALUE_HEADS)
    state = torch.randn(sequences, VALUE_HEADS, DELTA_SIZE, DELTA_SIZE).float()
    batch = sequences_of(sequences, tokens)

    def eager():
        result = rule(unit_heads(query), unit_heads(key), value.float(), g, beta.float(), state)
        return (result * SCALE).to(value.dtype)

    return (out, query, key, value, g, beta, state.clone(), *batch, SCALE, True), eager


def gated_delta_rule_decode(tokens):
    return gated_delta_rule(tokens, tokens, one_step)


def gated_delta_rule_prefill(tokens):
    return gated_delta_rule(tokens, 1, in_chunks)
