import torch


def silu_and_mul(input):
    gate, up = input.chunk(2, dim=-1)
    return torch.nn.functional.silu(gate) * up
