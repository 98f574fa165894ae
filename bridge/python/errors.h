// How a failure travels to the edge of the module, where it becomes a Python exception.
#ifndef IXB_PYTHON_ERRORS_H
#define IXB_PYTHON_ERRORS_H

#include <Python.h>

#include <string>

#include "ixbridge.h"

namespace ixb::python {

// A call that the module refuses.
struct Refusal {
    PyObject *type;
    std::string message;
};

// A call that the library failed; ixb_last_error has the message.
struct LibraryFailure {
    ixb_status status;
};

// Python's own exception is set already.
struct PythonFailure {};

// A parameter that the C API calls by another name.
struct Renaming {
    const char *in_c, *in_python;
};

[[noreturn]] void refuse(PyObject *type, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Sets the Python exception for the C++ one that is being handled. `renamings` ends with an empty
// entry.
void raise_current_exception(const char *function, const Renaming *renamings) noexcept;

} // namespace ixb::python

#endif
