// The system that files are resolved against: its root, its environment, and what runs first.
#ifndef RESOLVE_SYSTEM_H
#define RESOLVE_SYSTEM_H

#include "resolve/platform.h"

// Starts as {.store = ...}; all else is optional.
struct system {
    struct store *store;
    struct strings library_folders; // -L: searched like LD_LIBRARY_PATH, and ahead of it
    struct strings preloads;        // opened first, with RTLD_GLOBAL
    struct strings provided;        // globs of libraries that the target host supplies
    bool ignore_environment;
    bool before_torch; // nothing is taken to be opened after `import torch`
    const struct interpreter *python;
    struct library host; // the program that opens each library, if it is not Python

    struct {
        LIST_OF(struct platform *);
    } platforms;
};

struct platform *system_platform(struct system *system, struct machine machine);
// NULL if it is unset or empty, or if the environment is ignored. A snapshot has its host's.
const char *system_variable(const struct system *system, const char *name);
// The program that the system's PATH gives for a name without a slash, or NULL.
const char *system_find_program(const struct system *system, const char *name);

bool system_provides(const struct system *system, const char *library);

#endif
