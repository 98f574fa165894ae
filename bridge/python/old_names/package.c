#include "python/old_names/package.h"

#include <dlfcn.h>
#include <stdbool.h>

/* The folder that holds the package. set_home.cmake writes it into the linked file, behind the
 * mark, since only `cmake --install` knows the prefix. Volatile keeps the compiler from folding
 * the empty text. */
static const volatile struct {
    char mark[sizeof IXB_HOME_MARK];
    char folder[IXB_HOME_BYTES];
} home = {IXB_HOME_MARK, ""};

static PyObject *home_folder(void) {
    char folder[IXB_HOME_BYTES] = "";
    for (size_t i = 0; i + 1 < sizeof folder; i++)
        folder[i] = home.folder[i];
    return PyUnicode_DecodeFSDefault(folder);
}

/* Last on the path, the folder loses to any other ixbridge, but wins over a mere folder of that
 * name, such as a checkout. The compiled part shows that the package is more than such a folder. */
static PyObject *import_with(PyObject *folder) {
    PyObject *path = PySys_GetObject("path");
    bool added = path && PyUnicode_GetLength(folder) > 0 &&
                 PySequence_Contains(path, folder) == 0 && PyList_Append(path, folder) == 0;
    PyObject *native = PyErr_Occurred() ? NULL : PyImport_ImportModule("ixbridge._native");
    PyObject *type = NULL, *error = NULL, *trace = NULL;
    PyErr_Fetch(&type, &error, &trace);
    if (added)
        Py_XDECREF(PyObject_CallMethod(PySys_GetObject("path"), "remove", "O", folder));
    PyErr_Restore(type, error, trace);
    Py_XDECREF(native);
    return native ? PyImport_ImportModule("ixbridge") : NULL;
}

/* The loaders in use swallow every exception and start the server anyway, so this prints too. */
static void explain_failure(const char *asker, PyObject *folder) {
    PyObject *type = NULL, *cause = NULL, *trace = NULL;
    PyErr_Fetch(&type, &cause, &trace);
    PyErr_NormalizeException(&type, &cause, &trace);
    PyObject *message = PyUnicode_FromFormat(
        PyUnicode_GetLength(folder) > 0
            ? "%s needs the ixbridge package, which did not import: %R. It is looked for on "
              "sys.path, then in %R. Install it for this Python, or add its folder to PYTHONPATH"
            : "%s needs the ixbridge package, which did not import: %R. Use the Python that it "
              "was installed for, or add its folder to PYTHONPATH",
        asker, cause, folder);
    if (message) {
        PySys_FormatStderr("ixbridge: %U\n", message);
        PyErr_SetObject(PyExc_ImportError, message);
    }
    Py_XDECREF(message);
    Py_XDECREF(type);
    Py_XDECREF(cause);
    Py_XDECREF(trace);
}

PyObject *package_import(const char *asker) {
    PyObject *folder = home_folder();
    PyObject *package = folder ? import_with(folder) : NULL;
    if (folder && !package && PyErr_ExceptionMatches(PyExc_Exception))
        explain_failure(asker, folder);
    Py_XDECREF(folder);
    return package;
}

/* The handle stays open, as the module does. */
static void *open_native_module(PyObject *package) {
    PyObject *native = PyObject_GetAttrString(package, "_native");
    PyObject *file = native ? PyModule_GetFilenameObject(native) : NULL;
    PyObject *bytes = file ? PyUnicode_EncodeFSDefault(file) : NULL;
    void *handle = bytes ? dlopen(PyBytes_AsString(bytes), RTLD_NOW | RTLD_NOLOAD) : NULL;
    Py_XDECREF(bytes);
    Py_XDECREF(file);
    Py_XDECREF(native);
    return handle;
}

void *package_function(const char *name) {
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *package = package_import(name);
    void *handle = package ? open_native_module(package) : NULL;
    void *function = handle ? dlsym(handle, name) : NULL;
    PyErr_Clear();
    if (package && !function)
        PySys_FormatStderr("ixbridge: %R has no %s. Install ixbridge again\n", package, name);
    Py_XDECREF(package);
    PyGILState_Release(lock);
    return function;
}
