// Test fixture: the part of this header that the example uses. The whole takes clang-tidy 90 s.
#pragma once

#include <ATen/DeviceGuard.h>
#include <ATen/ops/empty_like.h>

namespace torch {
using namespace at;
}

struct Module {
    template <class Function> void def(const char *name, Function function, const char *text);
};

#define PYBIND11_MODULE(name, module) void bind(Module &(module))
