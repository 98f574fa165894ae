// Python interpreters, extension modules and torch, as far as their files tell.
#ifndef RESOLVE_PYTHON_H
#define RESOLVE_PYTHON_H

#include "resolve/system.h"

struct interpreter {
    const char *path;           // as it is run; a virtual environment's link is not followed
    struct library program;     // the object is NULL if the path is a script, such as a pyenv shim
    int minor;                  // 10 for Python 3.10; 0 if unknown
    struct strings search_path; // its sys.path, if it was asked
};

// What `import torch` opens.
struct torch_files {
    const char *package;
    const char *global_dependencies; // with RTLD_GLOBAL; may be NULL
    struct strings locals;
};

// Takes a path, or a name on PATH. NULL, with `*error`, if it is no Python. If it `may_run`, it is
// asked for its real program and its sys.path.
const struct interpreter *python_open(struct system *system, const char *name, bool may_run,
                                      const char **error);
bool python_find_torch(struct system *system, struct library module, struct torch_files *torch);
bool python_is_torch_library(const char *needed);
bool python_is_interpreter_symbol(const char *name);

// The name under which a file would be imported, without its packages; NULL if it cannot be.
const char *python_module_name(struct arena *arena, const char *path);
// The 10 of "x.cpython-310-x86_64-linux-gnu.so"; 0 if the name has no such tag.
int python_tagged_minor(const char *path);
// The object's PyInit_ functions.
struct strings python_init_functions(struct arena *arena, const struct object *object);
// Whether it is an extension module: it has a PyInit_ function, and is no library that has one.
bool python_is_module(struct library library);

#endif
