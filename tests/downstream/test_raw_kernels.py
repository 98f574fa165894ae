"""FindIxformer's headers and library of kernels on raw pointers, on the stand-ins."""

import pytest
from support import projects, standins

BODY = """\
    find_package(Ixformer REQUIRED COMPONENTS headers kernels)
    add_library(user SHARED user.cpp)
    target_link_libraries(user PRIVATE Ixformer::kernels)
    target_link_options(user PRIVATE LINKER:-z,defs)
    bridge_verify(user LOAD)
"""
CALL = "void run() { ixformer::kernels::infer::silu_and_mul(nullptr, nullptr, 0, 0, nullptr); }\n"


@pytest.mark.parametrize("header", ["ixformer/kernels/kernels.h", "kernels/kernels.h"])
def test_0_6_offers_them(tmp_path, header):
    project = projects.Project(tmp_path, BODY, "CXX")
    projects.write(project.source / "user.cpp", f"#include <{header}>\n{CALL}")
    project.configure(*standins.corex4().cmake_args)
    project.build()
    assert "[libixformer_kernels.so]" in projects.dynamic_section(project.folder / "libuser.so")


def test_0_4_says_that_it_lacks_them(tmp_path):
    project = projects.Project(tmp_path, BODY, "CXX")
    done = project.configure(*standins.corex3().cmake_args, check=False)
    assert "lacks the component headers" in projects.said(done)
