"""Follows the recipes of docs/dev/architecture.md in a copy of the sources, one step at a time."""

import ctypes

import pytest
from support import bridges, host
from support.manual import blocks
from support.projects import copy_of_source, library, said, write

ENTRY_POINT = """
    #include "core/check.h"

    ixb_status ixb_times2(const ixb_tensor *output, const ixb_tensor *input, ixb_stream stream) {
        struct check check;
        check_begin(&check, OP_times2, stream);
        struct times2_args *args = &check.call.times2;
        check_take(&check, &args->input, "input", input, CALL_TYPE | ROWS);
        check_take(&check, &args->output, "output", output, CALL_TYPE | ROWS | WRITTEN);
        check_same_rows(&check, &args->output, &args->input);
        check_extent(&check, &args->output, 1, args->input.shape[1], "the width of input");
        return check_finish(&check, args->input.shape[0] > 0);
    }
"""
KERNEL = """
    #include "host/parallel.h"
    #include "host/vector.h"
    {include}

    static void double_row(const void *context, int64_t row, float *spare) {{
        const struct times2_args *args = context;
        int64_t width = args->input.shape[1];
        const float *in = floats_read(view_row(&args->input, row), args->input.type, width, spare);
        for (int64_t i = 0; i < width; i++)
            spare[i] = {value};
        floats_write(view_row(&args->output, row), args->input.type, spare, width);
    }}

    static struct parallel_work plan(const struct op_call *call) {{
        const int64_t *shape = call->times2.input.shape;
        return (struct parallel_work){{double_row, &call->times2, shape[0], shape[1], shape[1]}};
    }}

    PARALLEL_KERNEL({name}, plan);
"""
TRIAL = """
    #include "inputs/problem.h"

    static void make_times2(struct problem *problem) {
        const int64_t *rows = AXES(problem->shape.tokens, problem->shape.hidden);
        problem_add(problem, "output", USE_WRITE, problem->type, PLACE_ROWS, rows);
        problem_add_random(problem, "input", USE_READ, PLACE_ROWS, 4, rows);
    }

    static ixb_status call_times2(const struct problem *problem, const ixb_tensor *const *t,
                                  ixb_stream stream) {
        return problem->api->times2(t[0], t[1], stream);
    }

    static const struct edge times2_edges[] = {{0}};
    const struct operator_trial trial_times2 = {
        .make = make_times2, .call = call_times2, .edges = times2_edges};
"""
[PROVIDER] = blocks("docs/dev/architecture.md", "cmake")


class Copy:
    def __init__(self, folder):
        self.source, self.folder = copy_of_source(folder / "source"), folder / "build"

    def insert(self, file, before, text):
        path = self.source / file
        whole = path.read_text()
        assert before in whole
        path.write_text(whole.replace(before, text + before, 1))

    def kernel(self, source, value, include=""):
        code = KERNEL.format(name=source.replace("/", "_"), value=value, include=include)
        write(self.source / f"bridge/{source}.c", code)

    def configure(self, *arguments):
        return bridges.configure(self.folder, *bridges.QUICK_BARE, *arguments, source=self.source)

    def failure(self):
        done = bridges.run_configure(
            self.folder, *bridges.QUICK_BARE, source=self.source, check=False
        )
        if done.returncode == 0:
            done = bridges.build(self.folder, check=False)
        assert done.returncode != 0, "a step is missing, and the build passed"
        return said(done)


@pytest.fixture
def copy(tmp_path):
    return Copy(tmp_path)


def add_operator(copy):
    table = "bridge/candidates.txt"
    copy.insert(table, "\n# export TIER", "tier next IXBRIDGE_NEXT\n")
    copy.insert(table, "silu_and_mul:", "times2: next\n  host/times2.c\n")
    assert "lists host/times2.c, which is not in bridge/" in copy.failure()
    copy.kernel("host/times2", "2 * in[i]")
    assert "times2" in copy.failure()
    copy.insert("bridge/core/call.h", "    X(linear)", "    X(times2) \\\n")
    arguments = "struct times2_args {\n    struct view output, input;\n};\n\n"
    copy.insert("bridge/core/call.h", "struct linear_args", arguments)
    assert "ixb_times2" in copy.failure()
    prototype = (
        "IXB_API ixb_status ixb_times2(const ixb_tensor *, const ixb_tensor *, ixb_stream);\n"
    )
    copy.insert("bridge/include/ixbridge.h", "IXB_API const char *ixb_last_error", prototype)
    write(copy.source / "bridge/inputs/times2.c", TRIAL)
    assert "ixb_times2" in copy.failure()
    write(copy.source / "bridge/core/ops_times2.c", ENTRY_POINT)
    (copy.source / "bridge/inputs/times2.c").unlink()
    assert "trial_times2" in copy.failure()
    write(copy.source / "bridge/inputs/times2.c", TRIAL)


def add_provider(copy):
    table = "bridge/candidates.txt"
    copy.insert(table, "provider host ", "provider maker cpu needs=maker probed\n")
    copy.insert(table, "  host/times2.c", "  maker/old.c | float | maker_double(float)\n")
    copy.kernel("maker/old", "maker_double(in[i])", '#include "maker/prototypes.h"')
    assert "That is the job of maker/provider.cmake" in copy.failure()
    write(copy.source / "bridge/maker/provider.cmake", PROVIDER)


def add_signature(copy):
    copy.insert(
        "bridge/candidates.txt",
        "  maker/old.c",
        "  maker/new.c | float | maker_scale(float, int)\n",
    )
    copy.kernel("maker/new", "maker_scale(in[i], 2)", '#include "maker/prototypes.h"')


def test_an_operator_a_provider_and_a_signature(copy, tmp_path):
    add_operator(copy)
    add_provider(copy)
    add_signature(copy)
    for source, code in {
        "maker/old.c": "float maker_double(float x) { return 2 * x; }",
        "maker/new.c": "float maker_scale(float x, int by) { return by * x; }",
    }.items():
        maker = library(tmp_path / "libmaker.so", code, "-Wl,-soname,libmaker.so")
        build = copy.configure(f"-DMAKER_LIBRARY={maker}")
        assert build.report["ops"]["times2"]["source"] == source
    assert "tier next" in bridges.build(copy.folder).stdout
    assert "ixb_times2@@IXBRIDGE_NEXT" in host.run("nm", "-D", build.library).stdout
    serving = ctypes.CDLL(str(build.library)).ixb_serving_candidate
    serving.restype = ctypes.c_char_p
    assert serving(b"times2", 1, 0) == b"maker/new"

    profile = tmp_path / "profile.txt"
    host.run(copy.folder / "bin/ixbridge-trial", "--op", "times2", "--output", profile)
    entry = copy.configure(f"-DIXBRIDGE_PROFILE={profile}").report["ops"]["times2"]
    assert entry["evidence"] == "trial"
    assert {entry["provider"], *entry["fallbacks"]} == {"maker", "host"}


def test_a_second_group_leaves_the_first_in_force(copy):
    copy.insert("bridge/candidates.txt", "silu_and_mul:", "group rms_norm fused_add_rms_norm\n")
    forced = [f"-DIXBRIDGE_PROVIDER_{op}=host" for op in ("RMS_NORM", "PAGED_ATTENTION")]
    ops = copy.configure(*forced).report["ops"]
    assert ops["fused_add_rms_norm"]["forced_by"] == "IXBRIDGE_PROVIDER_RMS_NORM"
    assert ops["reshape_and_cache"]["forced_by"] == "IXBRIDGE_PROVIDER_PAGED_ATTENTION"


def test_a_prototype_that_nothing_would_probe_is_refused(copy):
    copy.insert(
        "bridge/candidates.txt", "  host/linear.c", "  host/matmul.c | void | no::such(int)\n"
    )
    assert "nothing would probe this prototype" in copy.failure()
