"""Builds of the bridge that have the device provider and no torch, which makes them quick."""

import re

from support import bridges, emulation, host, projects, sdk_files

NO_TORCH = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("BridgeTorch", "Ixformer")]
WHOLE_LOADS = ["-mllvm", "-disable-vector-combine"]
PLAIN_HOST = ["-DIXBRIDGE_CBLAS=OFF", "-DIXBRIDGE_OPENMP=OFF"]


def sdk(root, generation, **options):
    emulation.install_toolchain(root, generation, **options)
    version = {3: "3.2.3", 4: "4.4.0"}[generation]
    sdk_files.write(root / "release-corex.txt", f"Iluvatar CoreX SDK {version}\n")
    return root


def arguments(root, arch="ivcore11"):
    stand_in = [f"-DCoreX_ROOT={root}", "-DIXBRIDGE_VENDOR_DEVICE=cpu", f"-DIXBRIDGE_ARCH={arch}"]
    return [*NO_TORCH, *PLAIN_HOST, *stand_in]


def source_with_only(folder, op):
    """A copy of the project whose table lists one device kernel, so that little is compiled."""
    projects.copy_of_source(folder)
    table = folder / "bridge/candidates.txt"
    table.write_text(re.sub(rf"  device/(?!{op}\.cu).*\n", "", table.read_text()))
    return folder


def why_not(build, op):
    rejected = build.report["ops"][op]["rejected"]
    return next(entry["reason"] for entry in rejected if entry["provider"] == "device")


def kernel_objects(build):
    """The bytes of all that the device compiler wrote."""
    objects = sorted(build.folder.glob("bridge/device/**/*.cu.o"))
    assert objects
    return b"".join(path.read_bytes() for path in objects)


def build_kernels(build):
    return bridges.build(build.folder, "--target", "ixbridge_device", "--verbose").stdout


def run_values(python, library, *runner, env=None, but=None):
    """tests/values, for the device provider and for whole calls."""
    selection = [
        "-k",
        "(device/ or fused_moe_forward and routed)" + (f" and not {but}" if but else ""),
    ]
    settings = {"IXBRIDGE_TEST_LIBRARY": library, "IXBRIDGE_STRICT": 1, **(env or {})}
    tests = host.SOURCE / "tests/values"
    done = host.run(*runner, python, "-m", "pytest", "-v", "-v", tests, *selection, env=settings)
    assert "test_values[paged_attention-device/paged_attention] PASSED" in done.stdout
