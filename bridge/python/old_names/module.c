/* ix_moe_bridge.so and its two siblings. Users copy that one file and load it by path, so it links
 * nothing of ours: it imports the ixbridge package and offers that package's functions. */
#include "python/old_names/package.h"

#include "ixbridge.h"

static bool copy_attribute(PyObject *module, PyObject *package, PyObject *name) {
    PyObject *value = PyObject_GetAttr(package, name);
    bool copied = value && PyObject_SetAttr(module, name, value) == 0;
    Py_XDECREF(value);
    return copied;
}

static bool copy_public_names(PyObject *module, PyObject *package) {
    PyObject *listed = PyObject_GetAttrString(package, "__all__");
    PyObject *names = listed ? Py_BuildValue("[ss]", "__all__", "__version__") : NULL;
    bool copied = names && PyList_SetSlice(names, 0, 0, listed) == 0;
    for (Py_ssize_t i = 0; copied && i < PyList_Size(names); i++)
        copied = copy_attribute(module, package, PyList_GetItem(names, i));
    Py_XDECREF(names);
    Py_XDECREF(listed);
    return copied;
}

/* In one phase, as pybind11 does, so that a loader which skips exec_module gets the functions. */
static PyObject *create_module(PyModuleDef *definition) {
    PyObject *module = PyModule_Create(definition);
    PyObject *package = module ? package_import(definition->m_name) : NULL;
    if (!package || !copy_public_names(module, package))
        Py_CLEAR(module);
    Py_XDECREF(package);
    return module;
}

/* Every copy has all three, so it works under any of the names. */
#define OLD_NAME(name)                                                                             \
    IXB_API PyObject *PyInit_##name(void);                                                         \
    PyObject *PyInit_##name(void) {                                                                \
        static PyModuleDef definition = {                                                          \
            PyModuleDef_HEAD_INIT,                                                                 \
            .m_name = #name,                                                                       \
            .m_doc = "ixbridge, under the name of a module that it replaces.",                     \
            .m_size = -1,                                                                          \
        };                                                                                         \
        return create_module(&definition);                                                         \
    }

OLD_NAME(ix_moe_bridge)
OLD_NAME(ix_full_bridge_v2)
OLD_NAME(ix_full_bridge)
