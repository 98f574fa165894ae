"""Everything that lists the operators agrees, and what the manual names exists."""

import re

import pytest
from support.host import BUILD, SOURCE, run
from support.manual import broken_links, pages

MANUAL = sorted(SOURCE.glob("docs/**/*.md"))
PAGES = pages(SOURCE)


def found(path, pattern):
    return set(re.findall(pattern, (SOURCE / path).read_text(encoding="utf-8"), re.MULTILINE))


MANIFEST = BUILD / "generated/ixbridge.exports"
OPERATORS = found("bridge/candidates.txt", r"^(\w+):")
EXPORTS = found(MANIFEST, r"^ixb_(\w+)")


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("bridge/core/call.h", r"^ +X\((\w+)\)"),
        ("bridge/include/ixbridge.h", r"ixb_(\w+)\([^;]*ixb_stream stream\);"),
        ("docs/operators.md", r"^\| `(\w+)` \| v\d \|"),
    ],
)
def test_there_is_one_list_of_operators(path, pattern):
    assert OPERATORS
    assert found(path, pattern) == OPERATORS


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("bridge/python/package/ixbridge/_native.pyi", r"^def (\w+)"),
        ("docs/python.md", r"^\| `(\w+)\("),
    ],
)
def test_python_has_every_operator(path, pattern):
    assert found(path, pattern) >= OPERATORS


def test_the_manifest_header_map_and_library_have_the_same_functions():
    assert EXPORTS > OPERATORS
    assert found("bridge/include/ixbridge.h", r"^IXB_API[^(;]*\bixb_(\w+)\(") == EXPORTS
    assert found(BUILD / "generated/ixbridge.map", r"^ +ixb_(\w+);") == EXPORTS
    table = run("nm", "-D", "--defined-only", BUILD / "lib/libixbridge.so").stdout
    assert set(re.findall(r" [^A] (\w+)", table)) == {f"ixb_{name}" for name in EXPORTS}


def test_the_manual_gives_the_manifest_s_tiers():
    first_tier = MANIFEST.read_text().split("[v2]")[0]
    in_manifest = set(re.findall(r"^ixb_(\w+)", first_tier, re.MULTILINE)) & OPERATORS
    assert found("docs/operators.md", r"^\| `(\w+)` \| v1 \|") == in_manifest


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(SOURCE)))
def test_links_and_paths_lead_somewhere(page):
    assert broken_links(page) == []
    for path in found(page, r"`((?:tests|tools|bridge|cmake|packaging|examples)/[\w./-]*)[` ]"):
        assert (SOURCE / path).exists(), path


def test_the_index_leads_to_every_page():
    linked = {SOURCE / "docs" / name for name in found("docs/README.md", r"\(([\w/-]+\.md)")}
    assert linked == set(MANUAL) - {SOURCE / "docs/README.md"}


def test_every_option_and_variable_is_in_the_manual():
    """The cache variables of a build with tests, and those that the product's code reads."""
    names = found(BUILD / "CMakeCache.txt", r"^((?:IXBRIDGE|BRIDGECHECK)_\w+):(?!INTERNAL)")
    for suffix in ("c", "cpp", "py", "cmake"):
        for folder in ("bridge", "cmake", "tools"):
            for path in SOURCE.glob(f"{folder}/**/*.{suffix}"):
                names |= found(path, r"""(?:getenv\("|environ\.get\("|ENV\{)(IXBRIDGE_\w+)""")
    assert {"IXBRIDGE_ARCH", "IXBRIDGE_CHECK", "IXBRIDGE_VLLM"} <= names
    manual = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    listed = set(re.findall(r"(?:IXBRIDGE|BRIDGECHECK)_\w+", manual))
    assert {name for name in names - listed if not name.startswith("IXBRIDGE_PROVIDER_")} == set()
