"""The entry point in vllm.general_plugins, which vLLM calls in each of its processes.

It lies outside the package, so that without IXBRIDGE_VLLM=1 nothing of ixbridge is imported.
"""

import logging
import os


def enable_if_asked() -> None:
    setting = os.environ.get("IXBRIDGE_VLLM", "")
    if setting == "1":
        import ixbridge.vllm

        ixbridge.vllm.enable()
    elif setting not in ("", "0"):
        message = "ixbridge: nothing was replaced: IXBRIDGE_VLLM is %r, and must be 1 or 0"
        logging.getLogger("vllm.ixbridge").error(message, setting)
