#include "python/function.h"

#include <vector>

namespace ixb::python {

namespace {

struct Parameter {
    std::string name;
    PyObject *keyword;       // interned, as the keywords of most calls are
    PyObject *default_value; // NULL if the argument is required
};

// Lives as long as the process, as an extension module does.
struct Binding {
    const Function &function;
    std::vector<Parameter> parameters;
    std::string doc;
    PyMethodDef definition;
};

} // namespace

static Parameter parse_parameter(const std::string &text, PyObject *scope) {
    const size_t equals = text.find('=');
    Parameter parameter{text.substr(0, equals), nullptr, nullptr};
    parameter.keyword = checked(PyUnicode_InternFromString(parameter.name.c_str()));
    if (equals != std::string::npos)
        parameter.default_value =
            checked(PyRun_String(text.c_str() + equals + 1, Py_eval_input, scope, scope));
    return parameter;
}

static std::vector<Parameter> parse_parameters(const std::string &text, PyObject *scope) {
    std::vector<Parameter> parameters;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find(", ", start), text.size());
        parameters.push_back(parse_parameter(text.substr(start, end - start), scope));
        start = end + 2;
    }
    return parameters;
}

static size_t keyword_index(const std::vector<Parameter> &parameters, PyObject *keyword) {
    for (size_t index = 0; index < parameters.size(); index++)
        if (parameters[index].keyword == keyword)
            return index;
    for (size_t index = 0; index < parameters.size(); index++)
        if (PyUnicode_Compare(parameters[index].keyword, keyword) == 0)
            return index;
    throw WrongCallForm{std::string("there is no argument ") + Argument{"keyword", keyword}.text()};
}

static Arguments match_arguments(const std::vector<Parameter> &parameters, PyObject *const *values,
                                 size_t positional, PyObject *keywords) {
    if (positional > parameters.size())
        throw WrongCallForm{std::to_string(positional) + " arguments are too many"};
    Arguments arguments;
    for (size_t index = 0; index < parameters.size(); index++)
        arguments.all[index] = {parameters[index].name.c_str(),
                                index < positional ? values[index] : nullptr};
    for (Py_ssize_t given = 0; keywords != nullptr && given < PyTuple_GET_SIZE(keywords); given++) {
        Argument &argument =
            arguments.all[keyword_index(parameters, PyTuple_GET_ITEM(keywords, given))];
        if (argument.value != nullptr)
            throw WrongCallForm{std::string(argument.name) + " is given twice"};
        argument.value = values[positional + given];
    }
    for (size_t index = positional; index < parameters.size(); index++) {
        PyObject *&value = arguments.all[index].value;
        if (value == nullptr)
            value = parameters[index].default_value;
        if (value == nullptr)
            throw WrongCallForm{parameters[index].name + " is missing"};
    }
    return arguments;
}

// Each function's `self` is a small module that holds its binding. With any other object there,
// Python would show it as a method, and could not pickle it.
static PyModuleDef holder_definition = {
    PyModuleDef_HEAD_INIT,
    "ixbridge._native",
    nullptr,
    sizeof(void *),
    nullptr,
    nullptr,
    nullptr,
    nullptr,
    nullptr,
};

static Binding *&binding_of(PyObject *holder) {
    return *static_cast<Binding **>(PyModule_GetState(holder));
}

static PyObject *call_function(PyObject *self, PyObject *const *values, Py_ssize_t positional,
                               PyObject *keywords) noexcept {
    const auto &binding = *binding_of(self);
    const Function &function = binding.function;
    try {
        return function.body(match_arguments(binding.parameters, values, positional, keywords));
    } catch (const WrongCallForm &wrong) {
        PyErr_Format(PyExc_TypeError, "%s: %s. The call is %s(%s)", function.name,
                     wrong.problem.c_str(), function.name, function.parameters);
    } catch (...) {
        raise_current_exception(function.name, function.renamings);
    }
    return nullptr;
}

void add_function(PyObject *module, const Function &function) {
    PyObject *self = checked(PyModule_Create(&holder_definition));
    auto *binding = new Binding{
        function,
        parse_parameters(function.parameters, PyModule_GetDict(module)),
        std::string(function.name) + "(" + function.parameters + ")\n--\n\n" + function.doc,
        {},
    };
    // The cast by way of void (*)() is how CPython itself stores a METH_FASTCALL function.
    const auto entry = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call_function));
    binding->definition = {function.name, entry, METH_FASTCALL | METH_KEYWORDS,
                           binding->doc.c_str()};
    binding_of(self) = binding;
    PyObject *callable = checked(
        PyCFunction_NewEx(&binding->definition, self, checked(PyModule_GetNameObject(module))));
    if (PyModule_AddObject(module, function.name, callable) != 0)
        throw PythonFailure();
}

} // namespace ixb::python
