"""Runs doctor as a configure of the same host would be run."""

import json

from support import host

FLAGS = {
    "CoreX_ROOT": "--corex",
    "Ixformer_ROOT": "--ixformer",
    "Python3_EXECUTABLE": "--python",
    "IXBRIDGE_ARCH": "--arch",
}


def run_doctor(*words, env=None):
    return host.run(host.BRIDGECHECK, "doctor", *words, env=env, check=False)


def ask(*words, env=None):
    done = run_doctor("--json", *words, env=env)
    answer = json.loads(done.stdout)
    assert done.returncode == (0 if answer["ok"] else 1), done.stderr
    return answer


def words_for(machine):
    named = [word for name, value in machine.options.items() for word in (FLAGS[name], value)]
    return ["--sysroot", machine.folder, *named]


def ask_machine(machine, *words):
    return ask(*words_for(machine), *words, env=machine.env)


def ask_standin(standin, *words, env=None):
    return ask("--corex", standin.link, "--python", standin.python, *words, env=env or standin.env)
