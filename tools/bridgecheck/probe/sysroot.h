// SYSROOT of check_bridge_symbols(): the libraries are another system's, and the compiler is ours.
// <root> has its links followed.
#ifndef PROBE_SYSROOT_H
#define PROBE_SYSROOT_H

#include "common/text.h"

// Whether the path leads to something under the root.
bool sysroot_holds(struct arena *arena, const char *root, const char *path);
// Where the target's absolute path lies here.
const char *sysroot_place(struct arena *arena, const char *root, const char *path);

#endif
