"""What configure picks against the stand-in SDKs, and why."""

import json
import re
import shlex

import pytest
from support import bridges, host, standins
from support.machine import Machine

EXT_PICKS = ["silu_and_mul", "rms_norm", "fused_add_rms_norm", "linear"]
UNPROVEN = ["rotary_embedding", "reshape_and_cache", "paged_attention"]
MOE = ["topk_softmax", "moe_gen_idx", "moe_expand_input", "group_gemm", "moe_combine_result"]
BASIC = EXT_PICKS + UNPROVEN + MOE
CACHE = ["reshape_and_cache", "paged_attention"]
PREFILL, DELTA = "prefill_attention", "gated_delta_rule"
WITH_DELTA_RULE = ("r3", "global")
NO_KERNELS = "-DIXBRIDGE_DEVICE=OFF"  # Each new SDK would compile them all again, as its probe.


@pytest.fixture(scope="module")
def configure(tmp_path_factory):
    """One build folder for each generation, so that a changed SDK must be noticed too."""
    base = tmp_path_factory.mktemp("pick")

    def run(standin, *arguments, runner=bridges.configure, **options):
        reset = ["-UIXBRIDGE_PROVIDER_*", "-UIXBRIDGE_REQUIRE_DEVICE", "-UIXBRIDGE_DEVICE"]
        folder = base / str(standin.generation)
        return runner(folder, *reset, *standin.cmake_args, *arguments, env=standin.env, **options)

    return run


def reason(build, op, provider="ixformer"):
    return {x["provider"]: x["reason"] for x in build.report["ops"][op]["rejected"]}[provider]


def on_vendor(build):
    return {op for op, provider in build.providers.items() if provider == "ixformer"}


def test_corex3_serves_four_operators(configure):
    standin = standins.corex3()
    build = configure(standin)
    assert on_vendor(build) == set(EXT_PICKS)
    for op in EXT_PICKS:
        entry = build.report["ops"][op]
        assert entry["symbol"].startswith("ixformer_torch_ext::")
        assert entry["library"].endswith(standin.library.name)
        assert entry["fallbacks"] == ["device", "aten", "host"]
        assert entry["symbol"] in build.output
    assert build.report["ops"]["linear"]["symbol"].endswith("::ixformer_linear")
    assert all(reason(build, op).startswith("unproven") for op in UNPROVEN)
    assert all("no such symbol" in reason(build, op) for op in MOE)
    assert "Linked but not tried" in build.output
    assert "--target trial" in build.output


@pytest.mark.parametrize("revision", standins.REVISIONS)
def test_corex4_serves_and_compiles_only_what_it_has(configure, revision):
    build = configure(standins.corex4(revision), NO_KERNELS, "-DIXBRIDGE_REQUIRE_DEVICE=v2")
    served = {*BASIC, PREFILL, *[DELTA] * (revision in WITH_DELTA_RULE)}
    assert on_vendor(build) == served
    entries = [build.report["ops"][op] for op in served]
    assert all(entry["symbol"].startswith("ixformer::infer::") for entry in entries)

    commands = json.loads((build.folder / "compile_commands.json").read_text())
    [unity] = [x["file"] for x in commands if "ixbridge_torch" in x["file"]]
    with open(unity) as file:
        adapters = {
            line.strip('"\n').split("/bridge/")[-1] for line in file if "/ixformer/" in line
        }
    assert adapters == {x["source"] for x in entries} | {"ixformer/infer_linear_ex.cpp"}


@pytest.mark.parametrize(
    ("variation", "moved"),
    [
        ({"remove": ["topk_softmax"]}, ["topk_softmax"]),
        ({"remove": ["ixformer_linear"]}, ["linear"]),
        ({"remove": ["ixformer_linear_ex"]}, []),
        ({"change": ["moe_expand_input"]}, ["moe_expand_input"]),
        ({"remove": ["paged_attention"]}, [*CACHE, PREFILL]),
        ({"change": ["reshape_and_cache"]}, [*CACHE, PREFILL]),
        ({"remove": [PREFILL]}, [PREFILL]),
    ],
    ids=str,
)
def test_one_lost_symbol_moves_its_operator_alone(configure, variation, moved):
    build = configure(standins.corex4("r3", **variation), NO_KERNELS)
    assert on_vendor(build) == {*BASIC, PREFILL, DELTA} - set(moved)
    for op in variation.get("change", []):
        assert ", int)" in reason(build, op), "the reason shows the signature on offer"


def test_a_forced_provider_goes_first_and_takes_its_partner_along(configure):
    build = configure(
        standins.corex3(),
        "-DIXBRIDGE_PROVIDER_RMS_NORM=aten",
        "-DIXBRIDGE_PROVIDER_PAGED_ATTENTION=ixformer",
        "-DIXBRIDGE_PROVIDER_ROTARY_EMBEDDING=ixformer:cache_rows",
    )
    assert build.providers["rms_norm"] == "aten"
    assert "IXBRIDGE_PROVIDER_RMS_NORM" in reason(build, "rms_norm")
    assert on_vendor(build) == {*EXT_PICKS, *UNPROVEN} - {"rms_norm"}
    table = (build.folder / "generated/core/candidates.c").read_text().splitlines()
    [serving] = [line for line in table if "ext_rotary:" in line and "ROLE_FORCED" in line]
    assert ":cache_rows" in serving


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        (["GROUP_GEMM=ixformer"], "no such symbol"),
        (["PAGED_ATTENTION=ixformer", "RESHAPE_AND_CACHE=host"], "from one provider"),
        (["ROTARY_EMBEDDING=ixformer:depth"], "cache_width, cache_rows, neox_flag"),
    ],
)
def test_a_forced_provider_that_cannot_serve_is_an_error(configure, choices, words):
    arguments = [f"-DIXBRIDGE_PROVIDER_{choice}" for choice in choices]
    done = configure(standins.corex3(), *arguments, runner=bridges.run_configure, check=False)
    assert done.returncode != 0
    assert words in " ".join(done.stderr.split())


def test_aten_does_not_count_as_a_device(configure):
    standin = standins.corex3(compiler=False)
    arguments = standin, "-DIXBRIDGE_REQUIRE_DEVICE=ON"
    done = configure(*arguments, runner=bridges.run_configure, check=False)
    assert done.returncode != 0
    assert "group_gemm (aten)" in " ".join(done.stderr.split())
    assert not re.search(r"\brms_norm", done.stderr)


def test_a_device_is_required_for_every_operator_unless_a_tier_is_named(configure):
    def errors(tier):
        arguments = standins.corex4("r3", compiler=False), f"-DIXBRIDGE_REQUIRE_DEVICE={tier}"
        return " ".join(
            configure(*arguments, runner=bridges.run_configure, check=False).stderr.split()
        )

    assert errors("v2") == ""
    for every_operator in ("ON", "1", "v3"):
        lacking = "causal_conv1d (aten), gated_rms_norm (aten), gemma_rms_norm (aten)"
        assert f"serves: {lacking}." in errors(every_operator)
    for neither in ("v4", "3"):
        assert "the tiers are: v1, v2, v3" in errors(neither)


def test_a_torch_without_cuda_is_warned_of_and_is_no_device(configure):
    arguments = standins.corex4("r3", compiler=False), "-DIXBRIDGE_VENDOR_DEVICE=cuda"
    build = configure(*arguments)
    assert "CMake Warning" in build.output
    assert "will decline every call on a card. This torch has no CUDA" in build.output
    assert "has no CUDA" in build.report["host"]["torch"]["card_reason"]

    required = "-DIXBRIDGE_REQUIRE_DEVICE=ON"
    done = configure(*arguments, required, runner=bridges.run_configure, check=False)
    assert done.returncode != 0
    assert "rms_norm (ixformer, which this torch cannot reach)" in " ".join(done.stderr.split())


def test_with_no_card_in_sight_host_is_picked_before_aten(tmp_path):
    python = f"-DPython3_EXECUTABLE={host.need_torch(host.OLD_PYTHON)}"
    forced = "-DIXBRIDGE_PROVIDER_LINEAR=aten"
    build = bridges.configure(tmp_path, *bridges.NO_VENDOR, python, forced)
    assert build.providers["linear"] == "aten"
    for op in set(BASIC) - {"linear"}:
        assert (build.providers[op], build.report["ops"][op]["fallbacks"]) == ("host", ["aten"])
        assert "has no CUDA" in reason(build, op, "aten")


def test_the_module_takes_the_pybind11_of_its_torch_and_not_the_systems(configure):
    standin = standins.corex4()
    build = configure(standin)
    assert build.report["python_module"] == {"built": True, "reason": None}
    commands = json.loads((build.folder / "compile_commands.json").read_text())
    (command,) = [each["command"] for each in commands if "ixbridge_binding" in each["file"]]
    words = shlex.split(command)
    compiler = words[: words.index("-o")]
    source = "#include <pybind11/pybind11.h>\n"
    headers = host.run(*compiler, "-M", "-xc++", "-", input=source).stdout.split()
    (header,) = {name for name in headers if name.endswith("/pybind11/pybind11.h")}
    assert header.startswith(str(standin.python.parents[1]))


def test_a_module_that_cannot_be_built_says_why_and_makes_no_wheel(tmp_path):
    machine = Machine(tmp_path)
    (machine.torch() / "include/pybind11/pybind11.h").unlink()
    arguments = machine.build, *bridges.NO_VENDOR, f"-DPython3_EXECUTABLE={machine.python}"
    build = bridges.configure(*arguments, env=machine.env)
    module = build.report["python_module"]
    assert not module["built"]
    assert "pybind11-dev" in module["reason"]
    assert f"The Python module is not built. {module['reason']}" in build.output

    wheel = bridges.run_configure(*arguments, "-DSKBUILD=2", env=machine.env, check=False)
    assert wheel.returncode != 0
    assert "needs pybind11's headers" in " ".join(wheel.stderr.split())
