// One argument of a call from Python. Each reading of it names it if it has the wrong type.
#ifndef IXB_PYTHON_ARGUMENT_H
#define IXB_PYTHON_ARGUMENT_H

#include "python/errors.h"

#include <ATen/core/Tensor.h>

namespace ixb::python {

struct Argument {
    const char *name;
    PyObject *value; // borrowed
    mutable const at::Tensor *unpacked = nullptr;

    bool is_none() const {
        return value == Py_None;
    }
    bool is_tensor() const;
    const at::Tensor &tensor() const {
        return *(unpacked ? unpacked : unpacked = &unpack());
    }
    // The size of an axis, counted from the end if negative.
    int64_t size(int64_t axis) const;
    int64_t integer() const;
    int64_t integer_within(int64_t least, int64_t most) const;
    double real() const;
    bool flag() const;
    const char *text() const;

  private:
    const at::Tensor &unpack() const;
};

// How often a tensor has been written to; always 0 for one made in inference mode.
inline uint32_t changes_of(const at::Tensor &tensor) {
    return tensor.is_inference()
               ? 0
               : tensor.unsafeGetTensorImpl()->version_counter().current_version();
}

// These return a new reference, and never NULL.
PyObject *to_python(const at::Tensor &tensor);
PyObject *to_python(const char *text); // None for NULL
PyObject *checked(PyObject *result);

} // namespace ixb::python

#endif
