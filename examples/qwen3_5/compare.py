"""Runs a small random Qwen3.5-MoE in transformers and in server.py, and compares the two."""

from __future__ import annotations

import sys
from typing import Any

import ixbridge
import torch
import transformers  # type: ignore[import]
from server import Server

# The short prompt decodes while the long one still prefills.
PROMPT_LENGTHS, CHUNK, NEW_TOKENS = (5, 53, 27), 24, 6


def random_model() -> Any:
    config = transformers.Qwen3_5MoeTextConfig(
        vocab_size=256,
        hidden_size=128,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=128,
        linear_num_key_heads=2,
        linear_num_value_heads=4,
        num_experts=16,
        num_experts_per_tok=4,
        moe_intermediate_size=32,
        shared_expert_intermediate_size=32,
    )
    model = transformers.Qwen3_5MoeForCausalLM(config).eval().requires_grad_(False)
    # transformers' own start has plain norms and tiny products, which would hide mistakes.
    for weight in model.parameters():
        weight.normal_(0, weight.size(-1) ** -0.5 if weight.dim() > 1 else 0.5)
    return model


def random_prompts() -> list[list[int]]:
    return [torch.randint(256, (length,)).tolist() for length in PROMPT_LENGTHS]


def stock_texts(model: Any, prompts: list[list[int]]) -> list[list[int]]:
    options = {"max_new_tokens": NEW_TOKENS, "do_sample": False}
    return [model.generate(torch.tensor([prompt]), **options)[0].tolist() for prompt in prompts]


def stock_logits(model: Any, texts: list[list[int]]) -> torch.Tensor:
    return torch.cat([model(torch.tensor([text[:-1]])).logits[0] for text in texts])


def main() -> int:
    torch.manual_seed(0)
    model, prompts = random_model(), random_prompts()
    server = Server(model.config, model.state_dict(), len(prompts))
    texts, logits = server.generate(prompts, NEW_TOKENS, CHUNK)
    same = texts == stock_texts(model, prompts)
    error = float((logits - stock_logits(model, texts)).abs().max())
    print(f"Same tokens: {same}. Largest difference of a logit: {error:.1e}")
    for op, calls in ixbridge.usage().items():
        print(f"{op:20} {calls}")
    return 0 if same and error <= 1e-4 else 1


if __name__ == "__main__":
    sys.exit(main())
