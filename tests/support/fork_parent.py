"""The interpreter behind forked.py. It reads a request a line, and answers with an exit status."""

import json
import os
import runpy
import sys

import torch  # noqa: F401


def request_of_this_child():
    """Returns in each child. The parent exits when the requests end."""
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            return json.loads(line)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


arguments, environment, outputs = request_of_this_child()
for descriptor, path in enumerate([os.devnull, *outputs]):
    os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), descriptor)
os.environ.clear()
os.environ.update(environment)
sys.path[:1] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
if arguments[0] == "-c":
    sys.argv = ["-c", *arguments[2:]]
    exec(arguments[1], {"__name__": "__main__"})
else:
    sys.argv = arguments
    runpy.run_path(arguments[0], run_name="__main__")
