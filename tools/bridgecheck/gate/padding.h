// CMake ends the run path of a target that it will install with colons, as room for the final one.
// The loader reads them as the working folder, but they never reach an installed file.
#ifndef GATE_PADDING_H
#define GATE_PADDING_H

#include "common/text.h"

// Whether the run path ends in padding that an install rule of the build tree knows of, and has no
// other empty entry. The run path may be NULL.
bool padding_is_cmakes(struct arena *arena, const char *run_path, const char *build_tree);

#endif
