/* The ixbridge package, for a file that may lie anywhere. */
#ifndef IXB_PYTHON_OLD_NAMES_PACKAGE_H
#define IXB_PYTHON_OLD_NAMES_PACKAGE_H

/* The file's name has no ABI tag, so any Python may try to import it. */
#define Py_LIMITED_API 0x03080000
#include <Python.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What `import ixbridge` gives, or else the package that this file was built or installed with.
 * Returns a new reference. On failure it names `asker` on stderr and sets ImportError. */
PyObject *package_import(const char *asker);

/* A function of that package's libixbridge, or NULL after a line on stderr. Takes the GIL. */
void *package_function(const char *name);

#ifdef __cplusplus
}
#endif

#endif
