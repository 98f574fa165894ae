"""The manual's recipe for an image that is built with no card, and then started on one."""

import os

import pytest
from support import bridges, host, standins
from support.manual import blocks
from support.projects import copy_of_source, said

NO_CARD = {"IXFORMER_STANDIN_NO_CARD": "1"}
SERVED = """
import ixbridge, torch
ixbridge.silu_and_mul(torch.ones(2, 8, dtype=torch.float16))
print(ixbridge.last_candidate(), ixbridge.evidence("silu_and_mul", "cpu/fp16"))
"""


def test_the_recipe(tmp_path):
    standin = standins.corex4()
    (image,) = blocks("docs/corex-host.md", "dockerfile")
    (first_start,) = [each for each in blocks("docs/corex-host.md", "sh") if "--install" in each]
    host.run(
        standin.python, "-m", "venv", "--system-site-packages", tmp_path / "env", "--without-pip"
    )
    python, source = tmp_path / "env/bin/python", copy_of_source(tmp_path / "source")
    # Reusing the shared build spares the test minutes. It is verified here as a new one is.
    settings = [f"-DIXBRIDGE_PREBUILT={bridges.built(standin).folder}"]
    settings += ["-DIXBRIDGE_VENDOR_DEVICE=cpu", f"-DIXBRIDGE_BRIDGECHECK={host.BRIDGECHECK}"]
    env = {
        **standin.env,
        "PATH": f"{python.parent}:{os.environ['PATH']}",
        "COREX_HOME": standin.link,
        "CMAKE_ARGS": " ".join(settings),
        "PIP_NO_INDEX": "1",
        "SKBUILD_CMAKE_BUILD_TYPE": "None",
        "CFLAGS": "-O0",
    }
    command = image.partition("RUN ")[2].replace("/opt/ixbridge", str(source))
    command = command.replace("ivcore10", "ivcore11")
    output = said(host.run("bash", "-ec", command, env={**env, **NO_CARD}))
    assert "the load check was skipped, since IXBRIDGE_LOAD_CHECK is off" in output
    assert "the import check was skipped, since IXBRIDGE_LOAD_CHECK is off" in output

    trial = f"{first_start.strip()} --op silu_and_mul --type fp16 --no-timing"
    assert host.run(python, "-c", SERVED, env={**env, **NO_CARD}, check=False).returncode < 0
    assert host.run("bash", "-ec", trial, env={**env, **NO_CARD}, check=False).returncode == 2
    host.run("bash", "-ec", trial, env=env)
    served = host.run(python, "-c", SERVED, env=env).stdout
    assert served.startswith("ixformer/infer_silu_and_mul {'ixformer/infer_silu_and_mul': 'trial'")


@pytest.mark.parametrize("load_check", ["ON", "OFF"])
def test_an_sdk_with_no_architecture_cannot_be_missed(tmp_path, load_check):
    # With the load check off, ixsmi is not asked, though it would name a card.
    standin = standins.corex4(cards=()) if load_check == "ON" else standins.corex4()
    options = [f"-DCoreX_ROOT={standin.link}", f"-DIXBRIDGE_LOAD_CHECK={load_check}"]
    options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Ixformer", "BridgeTorch")]
    done = bridges.run_configure(tmp_path, *options, check=False)
    assert (done.returncode == 0) == (load_check == "ON")
    assert "-DIXBRIDGE_ARCH=ivcore10" in done.stderr and "ivcore11 for BI-V150" in said(done)
    assert "IXBRIDGE_ARCH" not in bridges.run_configure(tmp_path, "-DIXBRIDGE_DEVICE=OFF").stderr
