// Extension modules: the name that a file is imported by, and its init function.
#ifndef RESOLVE_EXTENSION_H
#define RESOLVE_EXTENSION_H

#include "resolve/closure.h"

// The name under which a file would be imported, without its packages.
const char *extension_name(struct arena *arena, const char *path);
// The init functions that the object exports, for any module.
struct strings extension_init_functions(struct arena *arena, const struct object *object);
// Whether the file is meant as a module: it has an init function, even a mangled or hidden one, and
// is no library that embeds a module.
bool extension_is_meant(struct library library);
// Whether the target or a library below it exports `prefix` and the module's name, as dlsym finds.
bool extension_has_init(const struct closure *closure, const char *prefix);
// Whether the target is a module, by its init function or by its name's tag. A library that needs
// torch and has no init function is not: it holds operators, whatever its name.
bool extension_is_target(const struct closure *closure);

// What Python's finder takes from the file's folder for the file's name, given the suffixes in its
// order: a package's __init__ file or a module. NULL if there is neither.
const char *extension_finder_choice(const struct search *search, const char *path,
                                    const struct strings *suffixes);

#endif
