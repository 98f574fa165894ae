"""The checker as a project of its own: static, installed, and without libelf."""

from bridgecheck.lab import Answer
from support.host import CMAKE, SOURCE, run


def configure(lab, *options, **how):
    return run(CMAKE, "-S", SOURCE / "tools/bridgecheck", "-B", lab / "build", *options, **how)


def test_a_static_build_installs_demangles_and_loads(lab):
    configure(lab, "-DBRIDGECHECK_STATIC=ON", "-DCMAKE_BUILD_TYPE=Debug")
    run(CMAKE, "--build", lab / "build")
    run(CMAKE, "--install", lab / "build", "--prefix", lab / "usr", "--component", "tools")
    assert {
        str(path.relative_to(lab / "usr")) for path in (lab / "usr").rglob("*") if path.is_file()
    } == {
        "bin/bridgecheck",
        "share/bash-completion/completions/bridgecheck",
        "share/ixbridge/legacy-bridge.exports",
        "share/man/man1/bridgecheck.1",
        "share/man/man5/bridgecheck-manifest.5",
    }
    tool = lab / "usr/bin/bridgecheck"
    assert "NEEDED" not in run("readelf", "-d", tool).stdout

    def load(source, *flags):
        lab.build("user.so", source, *flags, cxx=True)
        return Answer(
            lab.run("verify", "--json", "--load", "-r", "ix::op(int)", "user.so", tool=tool)
        )

    works = "namespace ix { void op(int) {} }"
    assert load(works)["files"][0]["load"] == "passed"
    assert "load-failed/exit" in load(works + "void lost(); void use() { lost(); }").kinds()
    load(works + "int start = (__builtin_abort(), 0);").only("load-failed/crash")


def test_without_libelf_configure_says_what_to_do(lab):
    hide = [f"-DCMAKE_FIND_ROOT_PATH={lab.root}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    done = configure(lab, *hide, check=False)
    assert done.returncode != 0
    assert "libelf-dev" in done.stderr and "IXBRIDGE_BRIDGECHECK" in done.stderr
