"""Real libraries: libtorch, and a sample of the system's. tests/matrix/bridgecheck takes all."""

import random
import sysconfig
from pathlib import Path

import pytest
from bridgecheck import peers
from support.host import BRIDGECHECK, need, run

SYSTEM = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or "")
TORCH = SYSTEM / "libtorch_cpu.so"


@pytest.fixture(scope="module")
def torch_names():
    """Each export as nm gives it: mangled, and demangled."""
    need(TORCH.exists(), "libtorch-dev")
    listing = ["nm", "-D", "-p", "--defined-only", "-j", "--without-symbol-versions", TORCH]
    return dict(zip(run(*listing).stdout.splitlines(), run(*listing, "-C").stdout.splitlines()))


def test_a_sample_agrees_with_ldd_and_nm():
    libraries = [path for path in peers.libraries_under([SYSTEM]) if path.stat().st_size < 4 << 20]
    always = [
        path for path in libraries if path.name.startswith(("libc.so", "libstdc++", "libthread_db"))
    ]
    assert always
    for library in always + random.Random(1).sample(libraries, 25):
        assert peers.differences(BRIDGECHECK, library) == [], library


@pytest.mark.parametrize(
    "patterns",
    [
        ["moe", "TopK", "softmax", "expert", "gemm", "silu", "rms_norm", "rotary", "::conv2d("],
        ["Tensor const&, long, bool)"],
        ["unsigned long, double", "vtable for at::"],
        ["operator<<"],
    ],
)
def test_symbols_gives_what_demangling_every_name_gives(lab, torch_names, patterns):
    words = [word for pattern in patterns for word in ("-e", pattern)]
    listed = {symbol["name"] for symbol in lab.ask("symbols", *words, TORCH)["files"][0]["symbols"]}
    lowered = [pattern.lower() for pattern in patterns]
    assert listed == {
        n for n, text in torch_names.items() if any(p in text.lower() for p in lowered)
    }


@pytest.mark.parametrize("name", ["libstdc++.so.6", TORCH.name])
def test_every_demangled_name_is_an_entry_that_finds_itself(lab, name):
    need((SYSTEM / name).exists(), name)
    symbols = lab.ask("symbols", SYSTEM / name)["files"][0]["symbols"]
    lab.write("exports", "\n".join(symbol["demangled"] for symbol in symbols if symbol["default"]))
    assert lab.verify("--manifest", "exports", SYSTEM / name).subjects("missing-export") == []


def test_requirements_of_libtorch(lab, torch_names):
    call = "at::_ops::silu::call"
    assert lab.verify("-r", call, "-r", f"{call}(const at::Tensor &)", "-r", "!ixformer::*", TORCH)[
        "ok"
    ]
    answer = lab.verify(
        "-r", f"{call}(at::Tensor&)", "-r", "malloc", "-r", "at::no_such_operator", TORCH
    )
    assert answer.kinds() == [
        f"missing-export/{cause}" for cause in ("signature", "imported", "absent")
    ]
