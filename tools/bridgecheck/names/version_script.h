// Reads a linker version script as a manifest: a node is a tier, and what is local is forbidden.
#ifndef NAMES_VERSION_SCRIPT_H
#define NAMES_VERSION_SCRIPT_H

#include "names/manifest.h"

bool version_script_detect(const char *text);
struct manifest_error version_script_parse(struct arena *arena, const char *text,
                                           struct manifest *into);

#endif
