// What is known of particular libraries and their symbols, beyond what files tell.
#ifndef NAMES_LORE_H
#define NAMES_LORE_H

#include <stdbool.h>

enum lore_trait {
    LORE_CLOSED = 1 << 0,         // the libraries define nothing but these symbols
    LORE_TORCH = 1 << 1,          // they are torch's
    LORE_TORCH_PRELOADS = 1 << 2, // torch opens them from NVIDIA's wheels if its run path fails
    LORE_OTHER_LIBC = 1 << 3,     // a C library that is not glibc
    LORE_FIRST_TO_LOAD = 1 << 4,  // a runtime that ends the process unless it is the first library
    LORE_STABLE_ABI = 1 << 5,     // the symbols look private, yet belong to Python's stable ABI
    LORE_REPLACEABLE = 1 << 6,    // the symbols are meant to be overridden
};

struct lore {
    const char *libraries, *symbols; // extended globs; either may be NULL
    unsigned traits;
    int glibc_minor; // the glibc release that first has the symbols, or 0
    // Why such a symbol is undefined while no such library is loaded. May be NULL.
    const char *cause, *reason, *fix;
};

// The first row that lists the library, or NULL.
const struct lore *lore_of_library(const char *path);
// The first row that lists the symbol and has a cause, or NULL.
const struct lore *lore_explaining(const char *name);
bool lore_library_has(const char *path, enum lore_trait trait);
bool lore_symbol_has(const char *name, enum lore_trait trait);
bool lore_lists_library(const struct lore *lore, const char *path);
bool lore_lists_symbol(const struct lore *lore, const char *name);

#endif
