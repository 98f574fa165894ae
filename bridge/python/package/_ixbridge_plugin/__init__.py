"""The entry point in vllm.general_plugins, which vLLM calls in each of its processes.

It lies outside the package, so that without IXBRIDGE_VLLM nothing of ixbridge is imported.
"""

import os


def enable_if_asked() -> None:
    if os.environ.get("IXBRIDGE_VLLM", "").strip() not in ("", "0"):
        import ixbridge.vllm

        ixbridge.vllm.enable()
