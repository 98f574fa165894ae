"""The commands that pip puts on the path. Each starts a program in the package's folder.

This lies outside the package, since they must run even where importing it fails.
"""

import os
import signal
import sys
from pathlib import Path


def _start(name: str) -> None:
    program = Path(__file__).with_name("ixbridge") / "bin" / name
    # So that the default Python is this environment's, even if it was not activated.
    folders = [str(Path(sys.executable).parent), *os.get_exec_path()]
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(program, [name, *sys.argv[1:]], {**os.environ, "PATH": os.pathsep.join(folders)})
    except OSError as error:
        print(f"{program} cannot run: {error.strerror}. Install ixbridge again.", file=sys.stderr)
        sys.exit(2)


def bridgecheck() -> None:
    _start("bridgecheck")


def trial() -> None:
    _start("ixbridge-trial")
