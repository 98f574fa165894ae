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
    std::vector<Parameter> parameters, other_parameters;
    std::string doc;
    PyMethodDef definition;
};

// A call's arguments, as Python passes them.
struct Call {
    PyObject *const *values;
    size_t positional;
    PyObject *keywords;
};

// Why a call does not fit a form. It is returned, since a throw costs more than most calls.
struct Misfit {
    const char *format = nullptr; // with one %s; NULL if the call fits
    const char *name = "";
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
    return parameters.size();
}

static Misfit match_arguments(Arguments &arguments, const std::vector<Parameter> &parameters,
                              const Call &call) {
    if (call.positional > parameters.size())
        return {"there are too many arguments%s"};
    for (size_t index = 0; index < parameters.size(); index++)
        arguments.all[index] = {parameters[index].name.c_str(),
                                index < call.positional ? call.values[index] : nullptr};
    for (Py_ssize_t given = 0; call.keywords && given < PyTuple_GET_SIZE(call.keywords); given++) {
        PyObject *keyword = PyTuple_GET_ITEM(call.keywords, given);
        const size_t index = keyword_index(parameters, keyword);
        if (index == parameters.size())
            return {"there is no argument %s", Argument{"keyword", keyword}.text()};
        if (arguments.all[index].value != nullptr)
            return {"%s is given twice", arguments.all[index].name};
        arguments.all[index].value = call.values[call.positional + given];
    }
    for (size_t index = call.positional; index < parameters.size(); index++) {
        PyObject *&value = arguments.all[index].value;
        if (value == nullptr)
            value = parameters[index].default_value;
        if (value == nullptr)
            return {"%s is missing", arguments.all[index].name};
    }
    return {};
}

static std::string spelled(const Function &function, const char *parameters) {
    return std::string(function.name) + "(" + parameters + ")";
}

static PyObject *run_fitting_form(const Binding &binding, const Call &call) {
    const Function &function = binding.function;
    const OtherForm &other = function.other;
    Arguments arguments;
    Misfit misfit = match_arguments(arguments, binding.parameters, call);
    if (!misfit.format && !(other.is_meant && other.is_meant(arguments)))
        return function.body(arguments);
    std::string forms = spelled(function, function.parameters);
    if (other.body != nullptr) {
        const Misfit other_misfit = match_arguments(arguments, binding.other_parameters, call);
        if (!other_misfit.format)
            return other.body(arguments);
        if (!misfit.format)
            misfit = other_misfit;
        forms += " or " + spelled(function, other.parameters);
    }
    PyObject *problem = checked(PyUnicode_FromFormat(misfit.format, misfit.name));
    PyErr_Format(PyExc_TypeError, "%s: %U. The call is %s", function.name, problem, forms.c_str());
    Py_DECREF(problem);
    return nullptr;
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
        return run_fitting_form(binding, {values, static_cast<size_t>(positional), keywords});
    } catch (...) {
        raise_current_exception(function.name, function.renamings);
    }
    return nullptr;
}

void add_function(PyObject *module, const Function &function) {
    PyObject *self = checked(PyModule_Create(&holder_definition));
    PyObject *scope = PyModule_GetDict(module);
    const char *other = function.other.parameters;
    auto *binding = new Binding{
        function,
        parse_parameters(function.parameters, scope),
        parse_parameters(other ? other : "", scope),
        spelled(function, function.parameters) + "\n--\n\n" + function.doc +
            (other ? "\n\nThe second form is " + spelled(function, other) + "." : ""),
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
