// Where a prebuilt's files are: in a plain folder, a build folder or an install prefix.
#ifndef PLAN_PREBUILT_LOCATE_H
#define PLAN_PREBUILT_LOCATE_H

#include "common/text.h"

// The libraries that a file or folder stands for, likeliest first. `ours` is this host's build
// record, which names its SDK and architectures. Adds the paths that it used to `watched`.
struct strings locate_libraries(struct arena *arena, const char *given, const char *ours,
                                struct strings *watched);
// The Python module of this file name that belongs to the library, or NULL.
const char *locate_module(struct arena *arena, const char *library, const char *name);

#endif
