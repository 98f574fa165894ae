// Namespaces that carry a library's release, such as fmt::v9, absl::lts_20220623 and icu_72.
// A symbol does not record that a namespace is inline, so they are told by their names.
#ifndef NAMES_INLINE_NAMESPACE_H
#define NAMES_INLINE_NAMESPACE_H

#include "names/key.h"

// A demangled name with the releases left out: "fmt::v9::print" becomes "fmt::print".
const char *inline_namespace_erase(struct arena *arena, const char *text);

// A mangled name's scope, up to the namespace that carries the release.
struct release_scope {
    struct key outer; // still mangled: "3fmt". Empty if the release is the outermost namespace.
    struct key inner; // "v9". Empty if the name has no such scope.
};

struct release_scope inline_namespace_of(const char *mangled);
// Whether both are scopes of one library, of the same release or not.
bool inline_namespace_same_library(struct release_scope a, struct release_scope b);

#endif
