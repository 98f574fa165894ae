// Python interpreters, as far as their files tell.
#ifndef RESOLVE_PYTHON_H
#define RESOLVE_PYTHON_H

#include "resolve/system.h"

struct interpreter {
    const char *path;       // as it is run; a virtual environment's link is not followed
    struct library program; // the object is NULL if the path is a script, such as a pyenv shim
    int minor;              // 10 for Python 3.10; 0 if unknown
    bool free_threaded;
    struct strings suffixes;    // of the modules that it imports, in its finder's order; or none
    struct strings search_path; // its sys.path, if it was asked
};

// Takes a path, or a name on PATH. NULL, with `*error`, if it is no Python. If it `may_run`, it is
// asked for its real program and its sys.path.
const struct interpreter *python_open(struct system *system, const char *name, bool may_run,
                                      const char **error);
bool python_is_interpreter_symbol(const char *name);
// The 10 of "x.cpython-310-x86_64-linux-gnu.so"; 0 if the name has no such tag.
int python_tagged_minor(const char *path);
// Whether the name has the tag of a free-threaded build, such as cpython-313t or abi3t.
bool python_tagged_free_threaded(const char *path);

#endif
