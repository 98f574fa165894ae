"""Builds of the bridge that have the device provider and no torch, which makes them quick."""

from support import bridges, emulation, host, sdk_files

NO_TORCH = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("BridgeTorch", "Ixformer")]
PLAIN_HOST = ["-DIXBRIDGE_CBLAS=OFF", "-DIXBRIDGE_OPENMP=OFF"]


def sdk(root, generation, **options):
    emulation.install_toolchain(root, generation, **options)
    version = {3: "3.2.3", 4: "4.4.0"}[generation]
    sdk_files.write(root / "release-corex.txt", f"Iluvatar CoreX SDK {version}\n")
    return root


def arguments(root, arch="ivcore11"):
    stand_in = [f"-DCoreX_ROOT={root}", "-DIXBRIDGE_VENDOR_DEVICE=cpu", f"-DIXBRIDGE_ARCH={arch}"]
    return [*NO_TORCH, *PLAIN_HOST, *stand_in]


def only(*operators):
    """Arguments that leave the other operators to the host, so that little is compiled."""
    kernels = (host.SOURCE / "bridge/host").glob("*.c")
    both = {path.stem for path in kernels if (path.parent / f"../device/{path.stem}.cu").exists()}
    return [f"-DIXBRIDGE_PROVIDER_{op.upper()}=host" for op in sorted(both - set(operators))]


def why_not(build, op):
    rejected = build.report["ops"][op]["rejected"]
    return next(entry["reason"] for entry in rejected if entry["provider"] == "device")


def kernels_object(build):
    return build.folder / "bridge/device/kernels.o"


def build_kernels(build):
    return bridges.build(build.folder, "--target", "ixbridge_device", "--verbose").stdout


def run_values(python, library, *runner, env=None):
    """tests/values, for the device provider and for whole calls."""
    selection = ["-k", "device/ or fused_moe_forward and routed"]
    settings = {"IXBRIDGE_TEST_LIBRARY": library, "IXBRIDGE_STRICT": 1, **(env or {})}
    tests = host.SOURCE / "tests/values"
    done = host.run(*runner, python, "-m", "pytest", "-v", "-v", tests, *selection, env=settings)
    assert "test_values[paged_attention-device/paged_attention] PASSED" in done.stdout
