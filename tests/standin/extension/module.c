// An empty Python extension named MODULE. It leaves the interpreter's symbols undefined.
#include <Python.h>

#define TEXT(name) #name
#define NAME_OF(name) TEXT(name)
#define JOIN(first, second) first##second
#define INIT_OF(name) JOIN(PyInit_, name)

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = NAME_OF(MODULE)};

PyMODINIT_FUNC INIT_OF(MODULE)(void);

PyMODINIT_FUNC INIT_OF(MODULE)(void) {
    return PyModule_Create(&definition);
}
