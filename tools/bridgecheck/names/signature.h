// A C++ name or declaration, taken apart for comparison.
#ifndef NAMES_SIGNATURE_H
#define NAMES_SIGNATURE_H

#include "names/spelling.h"

// All parts are in the one spelling of spelling.h. The return type is dropped.
struct signature {
    const char *name;       // ns::Class::f<int>
    const char *plain_name; // ns::Class::f
    const char *base;       // f
    const char *parameters; // (at::Tensor&,long)const, or NULL if it has no list
    bool new_string_abi;    // it mentions __cxx11 or [abi:cxx11]
    bool special;           // "vtable for X" and its like, or something local to a function
    const char *flaw;       // why it cannot be a declaration, or NULL
};

struct signature signature_parse(struct arena *arena, const char *text, struct dialect dialect);
// Takes a symbol's name, mangled or not.
struct signature signature_of_symbol(struct arena *arena, const char *name);
// Whether `offered` is what `wanted` asks for. Without parameters, any overload is. Either string
// ABI is, unless `wanted` spells out the new one.
bool signature_accepts(const struct signature *wanted, const struct signature *offered);

#endif
