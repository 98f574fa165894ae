"""Real extension modules, for the interpreter that runs the tests."""

import sys
import sysconfig

PYTHON = ["--python", sys.executable]
SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
HEADERS = "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"


def module(lab, name, *flags, start="", attributes=("op",), extra="", file=None):
    adds = "".join(f'PyModule_AddIntConstant(m, "{attribute}", 1);' for attribute in attributes)
    source = f"""#include <Python.h>\n{HEADERS}{extra}
        static struct PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
        PyMODINIT_FUNC PyInit_{name}(void) {{
            {start} PyObject *m = PyModule_Create(&definition); {adds} return m; }}"""
    return lab.build(file or name + SUFFIX, source, *flags, f"-I{sysconfig.get_path('include')}")


def imports(lab, rest, python=sys.executable):
    """What the real interpreter makes of `import REST`, in the lab."""
    return lab.run("-Bc", f"import {rest}", tool=python)
