"""The kernels on a real card, NVIDIA's or Iluvatar's.

IXBRIDGE_TEST_GPU_PYTHON names a Python that has pytest and a torch for that card.
"""

import os
import shutil
from pathlib import Path

import pytest
from support import bridges, host

from device import toolkits

PYTHON = os.environ.get("IXBRIDGE_TEST_GPU_PYTHON", "python3")
NVIDIA, ILUVATAR = (any(Path("/dev").glob(f"{name}[0-9]*")) for name in ("nvidia", "iluvatar"))
ON_CARD = {"IXBRIDGE_TEST_DEVICE": "cuda"}

pytestmark = pytest.mark.skipif(not (NVIDIA or ILUVATAR), reason="there is no GPU on this machine")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    asks = "import pytest, torch; assert torch.cuda.is_available()"
    if host.run(PYTHON, "-c", asks, check=False).returncode != 0:
        pytest.skip(f"{PYTHON} has no torch for this GPU; set IXBRIDGE_TEST_GPU_PYTHON")
    compiler = [] if ILUVATAR else ["-DIXBRIDGE_DEVICE_COMPILER=nvcc"]
    folder = tmp_path_factory.mktemp("gpu")
    build = bridges.configure(folder, *toolkits.NO_TORCH, *compiler, "-DIXBRIDGE_REQUIRE_DEVICE=ON")
    bridges.build(folder)
    return build.library


def test_values(library):
    toolkits.run_values(PYTHON, library, env=ON_CARD)


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
def test_values_under_compute_sanitizer(library, tool):
    if not (NVIDIA and shutil.which("compute-sanitizer")):
        pytest.skip("needs NVIDIA's compute-sanitizer")
    # The filter keeps it off torch's own kernels; the variable gives each tensor its own bounds.
    runner = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", "--target-processes=all"]
    runner += ["--kernel-name", "kns=ixb", "--report-api-errors=no"]
    toolkits.run_values(
        PYTHON, library, *runner, env={**ON_CARD, "PYTORCH_NO_CUDA_MEMORY_CACHING": 1}
    )
