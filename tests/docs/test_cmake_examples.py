"""Runs the examples of the CMake pages as they are written. downstream/ runs the probe's."""

import pytest
from support import host, projects, standins
from support.manual import blocks


def example(page, command):
    [block] = [block for block in blocks(page, "cmake") if command in block]
    return block


def test_the_select_example_picks_the_old_api(tmp_path):
    code = "namespace at { class Tensor; } namespace vendor { void attn(at::Tensor&, int) {} }"
    vendor = projects.library(tmp_path / "libv.so", code, language="c++")
    body = "add_library(Vendor::vendor SHARED IMPORTED)\n"
    body += f"set_target_properties(Vendor::vendor PROPERTIES IMPORTED_LOCATION {vendor})\n"
    body += example("docs/cmake.md", "bridge_select(") + "set(R_pick ${ops_attention})\n"
    project = projects.Project(tmp_path, body, "CXX")
    projects.write(project.source / "candidates.txt", blocks("docs/cmake.md", "text")[0])
    projects.write(project.source / "old_api.cpp", "")
    assert project.answer() == {"pick": "old_api.cpp"}


def test_the_variants_example_drops_a_wrong_sum_and_a_missing_compiler(tmp_path):
    body = example("docs/cmake.md", "check_bridge_variants(")
    body += 'set(R_working "${SUM}")\nset(R_fast "${SUM_fast_OUTPUT}")\n'
    project = projects.Project(tmp_path, body)
    # -ffast-math cancels the two large terms, and so keeps the 1 that rounding loses.
    code = """\
        #include <stdio.h>
        int main(int argc, char **argv) {
            float large = 1e30f * argc;
            return printf("%g", (large + 1) - large) < 0;
        }
    """
    projects.write(project.source / "sum.c", code)
    assert project.answer() == {"working": "plain", "fast": "1"}


def test_variants_build_where_ccache_stands_in_for_the_compiler(tmp_path):
    (tmp_path / "cc").symlink_to(host.need_program("ccache"))
    body = f'check_bridge_variants(R_v CODE "int x;" LANGUAGE C COMPILER {tmp_path}/cc VARIANT a)'
    assert projects.Project(tmp_path, body, "NONE").answer()["v"] == "a"


@pytest.mark.parametrize("exported", ["wanted", "another"])
def test_the_verify_example_installs_only_a_whole_plugin(tmp_path, exported):
    body = "add_library(plugin MODULE plugin.c)\n" + example("docs/cmake.md", "bridge_verify(")
    project = projects.Project(tmp_path, body)
    projects.write(project.source / "plugin.c", f"void {exported}(void) {{}}\n")
    projects.write(project.source / "exports.txt", "wanted\n")
    project.configure()
    built = project.build(check=False).returncode == 0
    project.install(tmp_path / "prefix", check=False)
    installed = (tmp_path / "prefix/lib/libplugin.so").exists()
    assert built == installed == (exported == "wanted")


def test_the_find_example_links_the_vendors_libraries(tmp_path):
    standin = standins.corex4()
    body = example("docs/find-modules.md", "find_package(CoreX")
    body += "target_link_options(my_ops PRIVATE LINKER:-z,defs)\n"
    project = projects.Project(tmp_path, body, "CXX")
    code = """\
        namespace at { class Tensor; }
        namespace ixformer { namespace infer { void silu_and_mul(at::Tensor&, at::Tensor&); } }
        void my_op(at::Tensor& a, at::Tensor& b) { ixformer::infer::silu_and_mul(a, b); }
    """
    projects.write(project.source / "my_ops.cpp", code)
    project.configure(*standin.cmake_args, env=standin.env)
    project.build(env=standin.env)
    assert "[libixformer.so]" in projects.dynamic_section(project.folder / "libmy_ops.so")


def test_the_make_example_is_the_tested_consumers():
    assert blocks("docs/cmake.md", "make")[0] in (projects.CONSUMER / "Makefile").read_text()
