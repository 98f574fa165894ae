from .vllm import silu_and_mul  # noqa: F401
