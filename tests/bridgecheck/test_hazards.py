"""What loads here and now, or nearly does, but is a risk."""

import pytest
from bridgecheck.lab import BESIDE, GIVES, NOTHING, TAKES

INITIAL_EXEC = "-ftls-model=initial-exec"


def tls(size, name="block"):
    return f"__thread char {name}[{size}]; char *get_{name}(void) {{ return {name}; }}"


@pytest.mark.parametrize("size", [8, 1024, 1600])
def test_static_tls_that_may_fit(lab, size):
    lab.build("user.so", tls(size), INITIAL_EXEC)
    lab.judge().only("static-tls/may-fit", "warning")
    assert lab.verify("--strict", "user.so").status == 1


@pytest.mark.parametrize("size", [1800, 1 << 20])
def test_static_tls_that_cannot(lab, size):
    lab.build("user.so", tls(size), INITIAL_EXEC)
    assert str(size) in lab.judge().only("static-tls/too-large")["message"]
    lab.env["GLIBC_TUNABLES"] = f"glibc.rtld.optional_static_tls={size}"
    assert lab.verify("user.so")["ok"]


def test_static_tls_adds_up(lab):
    lab.build("libdep.so", tls(1100, "theirs"), INITIAL_EXEC)
    lab.build("user.so", tls(1000), INITIAL_EXEC, "-ldep", BESIDE)
    assert lab.judge().only("static-tls/too-large")["subject"] == "libdep.so"


def test_static_tls_is_the_definers_block(lab):
    lab.build("libdep.so", tls(9000))
    assert lab.judge("libdep.so")["findings"] == []
    source = "extern __thread char block[]; char use(void) { return block[0]; }"
    lab.build("user.so", source, INITIAL_EXEC, "-ldep", BESIDE)
    assert lab.judge().only("static-tls/too-large")["subject"] == "libdep.so"


def test_a_large_dynamic_block_beside_a_static_reference(lab):
    lab.build("libdep.so", tls(4, "small"))
    source = 'extern __thread char small[] __attribute__((tls_model("initial-exec")));'
    lab.build("user.so", source + tls(9000) + "char use(void) { return *small; }", "-ldep", BESIDE)
    assert lab.judge()["ok"]


@pytest.mark.parametrize(
    ("run_path", "cause"), [("$ORIGIN:", "empty"), ("lib", "relative"), ("RIGIN/..", "relative")]
)
def test_run_paths_that_search_the_working_directory(lab, run_path, cause):
    lab.build("user.so", NOTHING, f"-Wl,-rpath,{run_path}")
    lab.judge().only(f"unsafe-rpath/{cause}", "warning")


def test_a_run_path_that_anyone_may_write(lab):
    (lab / "open/x").parent.chmod(0o777)
    lab.build("user.so", NOTHING, f"-Wl,-rpath,{lab / 'open'}")
    lab.verify("user.so").only("unsafe-rpath/writable", "warning")


@pytest.mark.parametrize(
    ("entry", "errors"),
    [
        ("{lab}/build/lib", ["unsafe-rpath/forbidden"]),
        ("{lab}/other/../build/", ["unsafe-rpath/forbidden"]),
        ("{lab}/alias", ["unsafe-rpath/forbidden"]),
        ("/opt/sdk/lib64/stubs/", ["unsafe-rpath/stubs"]),
        ("$ORIGIN/stubs", ["unsafe-rpath/stubs"]),
        ("{lab}/builder", []),
        ("$ORIGIN/../lib", []),
    ],
)
def test_forbidden_run_paths(lab, entry, errors):
    staged = lab.build("build/stage/user.so", NOTHING, f"-Wl,-rpath,{entry.format(lab=lab.root)}")
    (lab / "alias").symlink_to("build")
    assert lab.verify("--forbid-rpath", "build", staged).kinds() == errors
    assert lab.verify(staged)["ok"]


def test_a_needed_path_into_a_forbidden_folder(lab):
    lab.build("user.so", TAKES, lab.build("build/dep.so", GIVES, soname=False))
    lab.verify("--forbid-rpath", "build", "user.so").only("absolute-needed/forbidden")


@pytest.mark.parametrize("folder", ["sdk/stubs", "links"])
def test_a_stub_is_loaded(lab, folder):
    (lab / "links/libdep.so").symlink_to(lab.build("sdk/stubs/libdep.so", GIVES))
    lab.build("user.so", TAKES, "-Llinks", "-ldep", f"-Wl,-rpath,$ORIGIN/{folder}")
    assert lab.judge().only("stub-library/runpath", "warning")["file"] == str(lab / "user.so")


def test_an_executable_stack_in_a_dependency(lab):
    lab.pair()
    lab.build("libdep.so", GIVES, "-Wl,-z,execstack")
    assert lab.judge().subjects("executable-stack") == ["libdep.so"]


def test_nodlopen(lab):
    lab.build("user.so", NOTHING, "-Wl,-z,nodlopen")
    lab.judge().only("load-failed/nodlopen")


@pytest.mark.parametrize(
    ("name", "work", "is_stub"),
    [("libcuda.so.1", "34", True), ("libcuda.so.1", "getpid()", False), ("libx.so.1", "34", False)],
)
def test_a_cuda_stub_is_known_in_any_folder(lab, name, work, is_stub):
    calls = "".join(f"int cuCall{n}(void) {{ return {work}; }}" for n in range(20))
    lab.build("user.so", TAKES, lab.build(name, "int getpid(void);" + GIVES + calls), BESIDE)
    assert lab.judge().kinds("warning") == ["stub-library/runpath"] * is_stub
