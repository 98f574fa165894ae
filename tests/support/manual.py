"""The examples in the manual's pages."""

import re

from support.host import SOURCE


def blocks(page, language):
    text = (SOURCE / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
