"""What configure keeps is whole, and is an answer to the question and not to a passing fault."""

import shutil

import pytest
from support.host import BRIDGECHECK
from support.projects import CC, CXX, CountingCompiler, Project, library, said, script, write

BODY = """
    include(BridgeSelect)
    check_bridge_symbols(LANGUAGE C LIBRARIES ${VENDOR} SYMBOL R_absent absent "void(void)"
                         SYMBOL R_real real "void(void)")
    check_bridge_variants(R_variants LANGUAGE C CODE "int main(void) { return VALUE; }" RUN
                          VARIANT bad VARIANT good DEFINITIONS VALUE=0)
    add_library(ops SHARED)
    bridge_select(ops TABLE table.txt LANGUAGE C LIBRARIES ${VENDOR})
    set(R_pick ${ops_f})
"""
RIGHT = {"absent": "FALSE", "real": "TRUE", "variants": "good", "pick": "plain.c"}


def make_project(folder, **options):
    vendor = library(folder / "libv.so", "void real(void) {}")
    project = Project(folder, f"    set(VENDOR {vendor})" + BODY, **options)
    write(project.source / "table.txt", "f:\n  fast.c | void | absent(void)\n  plain.c\n")
    write(project.source / "plain.c", "")
    return project


def verdicts(project, *arguments):
    results = project.answer(*arguments)
    return {name: results[name] for name in RIGHT}


@pytest.mark.parametrize("share", [0, 0.5, 0.95])
def test_files_that_were_cut_short_are_made_again(tmp_path, share):
    # With no planner beside this checker, the one that configure builds is cut short too.
    project = make_project(tmp_path, checker=shutil.copy(BRIDGECHECK, tmp_path / "bridgecheck"))
    for _ in range(2):
        assert verdicts(project) == RIGHT
    outputs = [project.folder / "ops-report.json", *project.folder.rglob("ops_prototypes.h")]
    whole = [path.read_bytes() for path in outputs]
    kept = [path for path in (project.folder / "CMakeFiles/ixbridge").rglob("*") if path.is_file()]
    answers = [path for path in kept if path.parent.name == "answers"]
    assert len(answers) >= 5
    # First with the answers that vouch for the other files left whole.
    for victims in (set(kept) - set(answers), answers):
        for path in filter(lambda path: path.exists(), [*victims, *outputs]):
            with path.open("r+b") as file:
                file.truncate(int(path.stat().st_size * share))
        assert verdicts(project) == RIGHT
        assert [path.read_bytes() for path in outputs] == whole


@pytest.mark.parametrize(
    ("file", "device", "cause"),
    [
        # CMake's writes to /dev/null are lost, as they are on a full disk.
        ("request.txt.new", "/dev/null", "Is its disk full?"),
        ("symbols/references.s.new", "/dev/full", "No space left on device"),
        ("request.cmake.new", "/dev/full", "No space left on device"),
    ],
)
def test_a_write_that_finds_no_room_is_an_error_and_leaves_no_answer(tmp_path, file, device, cause):
    project = make_project(tmp_path)
    folder = project.folder / "CMakeFiles/ixbridge"
    (folder / "symbols").mkdir(parents=True)
    (folder / file).symlink_to(device)
    done = project.configure(check=False)
    assert done.returncode != 0 and cause in said(done)
    assert verdicts(project) == RIGHT


@pytest.mark.parametrize(
    ("step", "fault", "spoiled"),
    [
        ("probe.c", "echo 'cc: fatal error: Killed signal terminated program cc1'; exit 1", "real"),
        ("references.s", "kill -KILL $$", "real"),
        (
            "-DVALUE=0",
            "echo 'fatal error: error writing: No space left on device'; exit 1",
            "variants",
        ),
        ("-DVALUE=0", "exit 137", "variants"),
    ],
)
def test_a_no_from_a_killed_or_starved_compiler_is_not_kept(tmp_path, step, fault, spoiled):
    trouble = write(tmp_path / "trouble", "")
    code = f"""
        case " $* " in *" {step} "*)
            if [ -e {trouble} ] && {{ [ ! -f ./{step} ] || grep -q real ./{step}; }}; then
                {fault}
            fi
        esac
        exec {CC} "$@"
    """
    project = make_project(tmp_path)
    compiler = f"-DCMAKE_C_COMPILER={script(tmp_path / 'cc', code)}"
    assert verdicts(project, compiler)[spoiled] in ("FALSE", "")
    trouble.unlink()
    assert verdicts(project) == RIGHT


def test_a_killed_checker_stops_configure_and_leaves_no_answer(tmp_path):
    trouble = write(tmp_path / "trouble", "")
    code = f'[ "$2" = symbols ] && [ -e {trouble} ] && kill -KILL $$\nexec {BRIDGECHECK} "$@"\n'
    project = make_project(tmp_path, checker=script(tmp_path / "checker", code))
    done = project.configure(check=False)
    assert done.returncode != 0 and "checker failed" in said(done)
    trouble.unlink()
    assert verdicts(project) == RIGHT


@pytest.mark.parametrize("name", sorted({CXX, "clang++"}))
def test_many_declarations_that_fail_cost_no_more_compiles_than_one(tmp_path, name):
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    vendor = library(tmp_path / "libv.so", "void f1(int) {}", language="c++")
    types = ["void(at::Tensor&, int)", "void(int)"]
    symbols = " ".join(f'SYMBOL R_{i} f{i} "{types[i % 2]}"' for i in range(200))
    compiler = CountingCompiler(tmp_path, name)
    body = f'file(WRITE {compiler.log} "")\ncheck_bridge_symbols(LIBRARIES {vendor} {symbols})'
    results = Project(tmp_path, body, "CXX").answer(f"-DCMAKE_CXX_COMPILER={compiler.path}")
    causes = [results[f"{i}_CAUSE"] for i in range(200)]
    assert causes == ["compile", "", *["compile", "absent"] * 99]
    assert len(compiler.take_runs()) == 3
