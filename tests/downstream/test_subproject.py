"""ixbridge inside another project's build."""

import shutil

from support import bridges
from support.host import SOURCE, need_program, run
from support.projects import CONSUMER, Build, computes_right_values, said


def test_add_subdirectory(tmp_path):
    consumer = Build(CONSUMER, tmp_path)
    consumer.configure("-DROUTE=subdirectory", f"-DIXBRIDGE_SOURCE={SOURCE}", *bridges.BARE)
    bridges.build(tmp_path, "--target", "moe_layer", "plugin", "checker_version")
    assert computes_right_values(tmp_path / "moe_layer")
    cache = (tmp_path / "CMakeCache.txt").read_text().splitlines()
    assert {"CMAKE_BUILD_TYPE:STRING=", "IXBRIDGE_TESTS:BOOL=OFF"} <= set(cache)


def test_fetch_content_from_a_git_url_with_its_own_checker(tmp_path):
    git = [need_program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org"]
    repository = tmp_path / "repository"
    for folder in ("bridge", "cmake", "packaging", "tools", "docs"):
        shutil.copytree(SOURCE / folder, repository / folder)
    shutil.copy(SOURCE / "CMakeLists.txt", repository)
    for words in (["init"], ["add", "."], ["commit", "-m", "All"], ["tag", "v0"]):
        run(*git, *words, cwd=repository)

    consumer = Build(CONSUMER, tmp_path / "build", checker=None)
    url = repository.as_uri()
    consumer.configure("-DROUTE=fetch", f"-DIXBRIDGE_SOURCE={url}", *bridges.BARE)
    done = bridges.build(consumer.folder, "--target", "plugin", "moe_layer", "checker_version")
    assert "bridgecheck 0." in said(done)
    assert computes_right_values(consumer.folder / "moe_layer")
