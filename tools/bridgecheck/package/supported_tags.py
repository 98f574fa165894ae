"""Writes the wheel tags that this interpreter takes to descriptor 3, one a line.

Runs on Python 3.6 and newer. The rules are those of the interpreter's pip, or of the pip that
`ensurepip` would install, or else of its `packaging`.
"""

import glob
import importlib
import os
import sys
import sysconfig
from typing import List


def supported_tags() -> List[str]:
    bundled = os.path.join(sysconfig.get_path("stdlib"), "ensurepip", "_bundled")
    for folder in (sysconfig.get_config_var("WHEEL_PKG_DIR"), bundled):
        if folder:
            sys.path += glob.glob(os.path.join(glob.escape(folder), "pip-*.whl"))
    for name in ("pip._vendor.packaging.tags", "packaging.tags"):
        try:
            return [str(tag) for tag in importlib.import_module(name).sys_tags()]
        except ImportError:
            continue
    sys.exit("it has neither pip nor packaging")


with os.fdopen(3, "w") as reply:
    reply.write("\n".join(supported_tags()))
