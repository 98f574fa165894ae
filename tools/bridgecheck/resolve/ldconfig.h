// What ldconfig would put into the loader's cache, if it ran once everything is installed.
#ifndef RESOLVE_LDCONFIG_H
#define RESOLVE_LDCONFIG_H

#include "resolve/search.h"

// The library that a fresh cache would give for this name. Its object is NULL if there is none.
struct library ldconfig_find(const struct search *search, const char *name);
// Whether the target's cache has this entry of today's cache before the install. It does not if the
// entry is there only because an older release, or a build tree, is on this machine.
bool ldconfig_entry_stands(const struct search *search, const char *path);

#endif
