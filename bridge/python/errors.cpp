#include "python/errors.h"

#include <c10/util/Exception.h>

#include <cctype>
#include <cstdarg>

namespace ixb::python {

void refuse(PyObject *type, const char *format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    throw Refusal{type, message};
}

// Serving code catches torch's class to shrink a batch.
static PyObject *out_of_memory_type() {
    PyObject *cuda = PyDict_GetItemString(PyImport_GetModuleDict(), "torch.cuda");
    PyObject *type =
        cuda ? PyDict_GetItemString(PyModule_GetDict(cuda), "OutOfMemoryError") : nullptr;
    return type ? type : PyExc_MemoryError;
}

static PyObject *exception_type(ixb_status status) {
    switch (status) {
    case IXB_INVALID_TYPE:
        return PyExc_TypeError;
    case IXB_INVALID_ARGUMENT:
    case IXB_OUT_OF_RANGE:
        return PyExc_ValueError;
    case IXB_UNSUPPORTED:
        return PyExc_NotImplementedError;
    case IXB_OUT_OF_MEMORY:
        return out_of_memory_type();
    default:
        return PyExc_RuntimeError;
    }
}

static bool is_name_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

static std::string with_python_names(const char *message, const Renaming *renamings) {
    std::string result;
    while (*message != '\0') {
        std::string word;
        while (is_name_character(*message))
            word += *message++;
        const Renaming *renaming = renamings;
        while (renaming->in_c != nullptr && word != renaming->in_c)
            renaming++;
        result += renaming->in_c != nullptr ? renaming->in_python : word;
        if (*message != '\0')
            result += *message++;
    }
    return result;
}

static void raise_from_library(ixb_status status, const Renaming *renamings) noexcept {
    try {
        PyErr_Format(exception_type(status), "%s",
                     with_python_names(ixb_last_error(), renamings).c_str());
    } catch (const std::bad_alloc &) {
        PyErr_NoMemory();
    }
}

void raise_current_exception(const char *function, const Renaming *renamings) noexcept {
    try {
        throw;
    } catch (const PythonFailure &) {
        return;
    } catch (const LibraryFailure &failure) {
        raise_from_library(failure.status, renamings);
    } catch (const Refusal &refusal) {
        PyErr_Format(refusal.type, "%s: %s", function, refusal.message.c_str());
    } catch (const c10::OutOfMemoryError &error) {
        PyErr_Format(out_of_memory_type(), "%s: %s", function, error.what_without_backtrace());
    } catch (const c10::Error &error) {
        PyErr_Format(PyExc_RuntimeError, "%s: %s", function, error.what_without_backtrace());
    } catch (const std::exception &error) {
        PyErr_Format(PyExc_RuntimeError, "%s: %s", function, error.what());
    } catch (...) {
        PyErr_Format(PyExc_RuntimeError, "%s: an unknown C++ exception", function);
    }
}

} // namespace ixb::python
