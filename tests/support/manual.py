"""The examples and the links in the manual's pages."""

import re

from support.host import SOURCE


def blocks(page, language):
    text = (SOURCE / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def pages(root):
    return [root / "README.md", root / "CHANGELOG.md", *sorted(root.glob("docs/**/*.md"))]


def _anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    """The page's relative links that lead to no file, or to no heading of that file."""
    broken = []
    text = page.read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = page.parent / target if target else page
        if not path.exists() or (anchor and anchor not in _anchors(path)):
            broken.append(f"{target}#{anchor}")
    return broken


def assert_installed_whole(prefix):
    root = prefix / "share/doc/ixbridge"
    installed = pages(root)
    assert installed == [root / page.relative_to(SOURCE) for page in pages(SOURCE)]
    assert [(page.name, link) for page in installed for link in broken_links(page)] == []
