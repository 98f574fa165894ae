// A name's key is the last identifier before its first template arguments or parameters: "f" for
// ns::f(int), "vector" for std::vector<int>::clear(). It can be read from a mangled name without
// demangling, so a search demangles only the few names that share it.
#ifndef NAMES_KEY_H
#define NAMES_KEY_H

#include "names/signature.h"

// Not terminated. Empty for names such as thunks and global operators.
struct key {
    const char *text;
    size_t length;
};

// For a name that is not mangled, the key is all of it.
struct key key_of_symbol(const char *name);
struct key key_of_signature(const struct signature *signature);
// Reads a mangled "<length><identifier>", and moves past it. Empty if there is none.
struct key key_read_identifier(const char **at);
bool key_equal(struct key a, struct key b);

#endif
