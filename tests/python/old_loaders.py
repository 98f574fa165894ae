"""Runs inside/old_loader.py on a lone copy of a module, with no search path set."""

import json
import shutil
from pathlib import Path

from support import host


def run(python, file, way, first, folder, **env):
    copy = shutil.copy(file, folder)
    program = Path(__file__).with_name("inside") / "old_loader.py"
    bare = {"PYTHONPATH": None, "LD_LIBRARY_PATH": None, "PYTHONDONTWRITEBYTECODE": "1"}
    # Read from stdin, so that the working folder is first on sys.path.
    options = {"input": program.read_text(), "cwd": folder, "env": {**bare, **env}}
    return json.loads(host.run(python, "-", copy, way, first, **options).stdout)
