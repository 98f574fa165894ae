#include "python/argument.h"

#include <torch/csrc/autograd/python_variable.h>

#include <cinttypes>

namespace ixb::python {

[[noreturn]] static void refuse_type(const Argument &argument, const char *wanted) {
    PyErr_Clear();
    refuse(PyExc_TypeError, "%s must be %s, not %s", argument.name, wanted,
           Py_TYPE(argument.value)->tp_name);
}

bool Argument::is_tensor() const {
    return PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject *>(THPVariableClass));
}

const at::Tensor &Argument::unpack() const {
    if (!is_tensor())
        refuse_type(*this, "a torch.Tensor");
    const at::Tensor &result = THPVariable_Unpack(value);
    if (result.key_set().has(c10::DispatchKey::Python))
        refuse(PyExc_TypeError,
               "%s is a %s, whose memory cannot be read; torch.ops.ixbridge can "
               "be traced",
               name, Py_TYPE(value)->tp_name);
    if (!result.key_set().has(c10::DispatchKey::Dense) ||
        !result.unsafeGetTensorImpl()->unsafe_storage())
        refuse_type(*this, "a dense tensor with memory of its own");
    if (!result.is_cpu() && !result.is_cuda())
        refuse(PyExc_ValueError, "%s is on %s; it must be on cpu or cuda", name,
               result.device().str().c_str());
    return result;
}

int64_t Argument::size(int64_t axis) const {
    const at::IntArrayRef sizes = tensor().sizes();
    const auto rank = static_cast<int64_t>(sizes.size());
    if (axis < -rank || axis >= rank)
        refuse(PyExc_ValueError, "%s has %" PRId64 " axes, which is too few", name, rank);
    return sizes[axis < 0 ? axis + rank : axis];
}

int64_t Argument::integer() const {
    if (PyBool_Check(value) || !PyIndex_Check(value))
        refuse_type(*this, "an int");
    int overflow = 0;
    const int64_t result = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow != 0)
        refuse(PyExc_ValueError, "%s does not fit in 64 bits", name);
    if (result == -1 && PyErr_Occurred())
        refuse_type(*this, "an int");
    return result;
}

int64_t Argument::integer_within(int64_t least, int64_t most) const {
    const int64_t result = integer();
    if (result < least || result > most)
        refuse(PyExc_ValueError, "%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, name,
               result, least, most);
    return result;
}

double Argument::real() const {
    const double result = PyFloat_AsDouble(value);
    if (result == -1.0 && PyErr_Occurred())
        refuse_type(*this, "a float");
    return result;
}

bool Argument::flag() const {
    // Numbers pass, numpy's bool among them. None and strings are mistakes.
    const int truth = PyNumber_Check(value) ? PyObject_IsTrue(value) : -1;
    if (truth < 0)
        refuse_type(*this, "a bool");
    return truth != 0;
}

const char *Argument::text() const {
    if (!PyUnicode_Check(value))
        refuse_type(*this, "a str");
    Py_ssize_t length = 0;
    const char *result = PyUnicode_AsUTF8AndSize(value, &length);
    if (result == nullptr)
        throw PythonFailure();
    if (strlen(result) != static_cast<size_t>(length))
        refuse(PyExc_ValueError, "%s holds a null character", name);
    return result;
}

PyObject *checked(PyObject *result) {
    if (result == nullptr)
        throw PythonFailure();
    return result;
}

PyObject *to_python(const at::Tensor &tensor) {
    return checked(THPVariable_Wrap(tensor));
}

PyObject *to_python(const char *text) {
    return checked(Py_BuildValue("z", text));
}

} // namespace ixb::python
