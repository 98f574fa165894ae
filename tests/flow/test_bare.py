"""The main job on a host that has nothing but a compiler, CMake and libelf."""

import json
import re
import shutil

import pytest
from support import bridges, host


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """A copy of the sources in an awkward folder, built with no Python or cmocka in sight."""
    source = tmp_path_factory.mktemp("bare") / "桥 v[1] a$b"
    source.mkdir()
    for name in ("bridge", "cmake", "examples", "packaging", "tools", "tests", "docs"):
        if (host.SOURCE / name).exists():
            shutil.copytree(host.SOURCE / name, source / name)
    for name in ("CMakeLists.txt", "README.md", "CHANGELOG.md"):
        shutil.copy(host.SOURCE / name, source)

    tools, packages = source.parent / "bin", source.parent / "pkgconfig"
    for folder in (tools, packages):
        folder.mkdir()
    for name in ("cc", "as", "ld", "ar", "ranlib", "make", "pkg-config", "uname", "sh", "rm"):
        (tools / name).symlink_to(host.need_program(name))
    for name in host.run("pkg-config", "--print-requires-private", "libelf").stdout.split():
        copy_package(name, packages)
    copy_package("libelf", packages)

    done = cmake(source, "-B", "build", *bridges.UNOPTIMISED)
    build = bridges.Build(source / "build", done.stdout)
    rebuild(build)
    return build


def cmake(source, *arguments, **options):
    """Runs it with the few tools beside the source, so that it finds no Python."""
    env = {"PATH": source.parent / "bin", "PKG_CONFIG_LIBDIR": source.parent / "pkgconfig"}
    env["CMAKE_C_COMPILER_LAUNCHER"] = None
    return host.run(shutil.which(host.CMAKE), *arguments, cwd=source, env=env, **options)


def rebuild(bare, **options):
    return cmake(bare.folder.parent, "--build", "build", "-j2", **options)


def copy_package(name, folder):
    origin = host.run("pkg-config", "--variable=pcfiledir", name).stdout.strip()
    shutil.copy(f"{origin}/{name}.pc", folder)


def test_host_serves_everything_and_each_loser_says_what_to_do(bare):
    assert bare.report["schema"] == 1
    ops = bare.report["ops"]
    assert {ops.pop(op)["provider"] for op in ("fused_moe_forward", "fused_experts")} == {
        "composed"
    }
    assert [entry["provider"] for entry in ops.values()] == ["host"] * 17
    table = (host.SOURCE / "bridge/candidates.txt").read_text()
    for op, entry in ops.items():
        listed = re.findall(r"^  (\w+)/", table.split(f"\n{op}:")[1].split("\n\n")[0], re.M)
        reasons = {loser["provider"]: loser["reason"] for loser in entry["rejected"]}
        assert [*reasons, "host"] == list(dict.fromkeys(listed))
        assert "device" not in reasons or "CoreX_ROOT" in reasons["device"]
        assert "Python3_EXECUTABLE" in reasons["aten"]
        assert all(reason in bare.output for reason in reasons.values())
    assert "Tests are off" in bare.output


def test_the_bridge_verifies_at_v3_and_runs_the_example(bare):
    manifest = bare.folder / "generated/ixbridge.exports"
    checker = bare.folder / "bin/bridgecheck"
    done = host.run(checker, "verify", "--json", "--load", "--manifest", manifest, bare.library)
    assert [file["tier"] for file in json.loads(done.stdout)["files"]] == ["v3"]
    assert "24 of 24 values right" in host.run(bare.folder / "bin/moe_layer").stdout


def test_a_lost_export_fails_every_build_and_cannot_be_installed(bare, tmp_path):
    export_map = bare.folder / "generated/ixbridge.map"
    whole = export_map.read_text()
    export_map.write_text(whole.replace("ixb_linear;", ""))
    for _ in range(2):
        done = rebuild(bare, check=False)
        assert done.returncode != 0
        assert "ixb_linear" in done.stdout + done.stderr
    install = host.run(host.CMAKE, "--install", bare.folder, "--prefix", tmp_path, check=False)
    assert install.returncode != 0
    assert not list(tmp_path.rglob("libixbridge.so*"))
    export_map.write_text(whole)
    rebuild(bare)
    assert bare.library.exists()


def test_the_link_refuses_an_undefined_symbol(bare):
    source = bare.folder.parent / "bridge/host/linear.c"
    whole = source.read_text()
    source.write_text(
        whole.replace("matmul_run(", "absent(").replace("static", "int absent(); static")
    )
    done = rebuild(bare, check=False)
    source.write_text(whole)
    assert "undefined reference to `absent'" in done.stderr
    assert done.returncode != 0
    rebuild(bare)


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("-DIXBRIDGE_PROVIDER_RMS_NORM=aten", ["forces aten for rms_norm", "BridgeTorch"]),
        ("-DIXBRIDGE_PROVIDER_RMS_NORM=fast", ["ixformer, device, aten, host"]),
        ("-DIXBRIDGE_PROVIDER_RMSNORM=host", ["names no operator", "RMS_NORM"]),
        ("-DIXBRIDGE_PROVIDER_LINEAR=host:wide", ["reading 'wide'"]),
        ("-DIXBRIDGE_REQUIRE_DEVICE=ON", ["silu_and_mul (host)", "linear (host)"]),
        ("-DIXBRIDGE_REQUIRE_COREX=ON", ["CoreX was not found", "DISABLE_FIND_PACKAGE_CoreX"]),
        ("-DIXBRIDGE_REQUIRE_PYTHON=ON", ["module cannot be built", "FIND_PACKAGE_BridgeTorch"]),
        ("-DIXBRIDGE_VENDOR_DEVICE=gpu", ["cuda", "cpu"]),
    ],
)
def test_a_choice_that_cannot_be_met_stops_configure(tmp_path, argument, words):
    done = bridges.run_configure(tmp_path, *bridges.BARE, argument, check=False)
    assert done.returncode != 0
    assert all(word in " ".join(done.stderr.split()) for word in words), done.stderr


@pytest.mark.parametrize("package", ["CoreX", "Ixformer"])
def test_an_explicit_root_that_is_wrong_stops_configure(tmp_path, package):
    done = bridges.run_configure(tmp_path / "build", f"-D{package}_ROOT={tmp_path}", check=False)
    assert done.returncode != 0
    assert f"{package}_ROOT is set, but cannot be used" in done.stderr


def test_a_path_stays_text_in_the_report_and_the_library(tmp_path):
    python = tmp_path / 'py"thon ??/ \x1b[31m @x@ ${x} 路径'
    build = bridges.configure(tmp_path / "build", f"-DPython3_EXECUTABLE={python}")
    reason = build.report["ops"]["linear"]["rejected"][-1]["reason"]
    assert 'py"thon ??/  [31m @x@ ${x} 路径' in reason
    assert "\x1b" not in build.output
    assert "built without ixformer and torch" in build.output
    generated = build.folder / "generated/core/candidates.c"
    folders = [f"-I{host.SOURCE}/{name}" for name in ("bridge", "bridge/include", "tools")]
    host.run("cc", "-std=c11", "-Wall", "-Werror", "-fsyntax-only", *folders, generated)
