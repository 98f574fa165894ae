// A function of the module. Its signature is written once, as Python writes one, and gives the
// keywords, the defaults and what inspect.signature and help show.
#ifndef IXB_PYTHON_FUNCTION_H
#define IXB_PYTHON_FUNCTION_H

#include "python/argument.h"

#include <array>
#include <utility>

namespace ixb::python {

constexpr size_t max_parameters = 18;
constexpr size_t max_renamings = 3;

// A call's arguments in the order of the signature, with the defaults filled in.
class Arguments {
  public:
    // For a structured binding.
    template <size_t count> std::array<Argument, count> first() const {
        return pick(std::make_index_sequence<count>());
    }

    std::array<Argument, max_parameters> all;

  private:
    template <size_t... index> auto pick(std::index_sequence<index...> /*indices*/) const {
        return std::array<Argument, sizeof...(index)>{all[index]...};
    }
};

// A second way to call a function, which builds of the old bridge had.
struct OtherForm {
    PyObject *(*body)(const Arguments &arguments);
    const char *parameters;
    // Optional. Whether arguments that fit the first form's parameters mean this form.
    bool (*is_meant)(const Arguments &arguments) = nullptr;
};

struct Function {
    PyObject *(*body)(const Arguments &arguments); // returns a new reference, or throws
    const char *name;
    const char *parameters; // such as "input, eps=1e-06"
    const char *doc;
    Renaming renamings[max_renamings + 1] = {};
    OtherForm other = {};
};

// The function must outlive the module.
void add_function(PyObject *module, const Function &function);

} // namespace ixb::python

#endif
