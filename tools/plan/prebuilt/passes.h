// Which files bridgecheck has passed, kept in a folder from one configure to the next.
#ifndef PLAN_PREBUILT_PASSES_H
#define PLAN_PREBUILT_PASSES_H

#include "common/text.h"

// All that a verdict depends on: the options, and each input's real path, size and time.
const char *passes_question(struct arena *arena, const struct strings *options,
                            const struct strings *inputs);
bool passes_hold(struct arena *arena, const char *folder, const char *file, const char *question);
// A pass that cannot be written is only verified again.
void passes_keep(struct arena *arena, const char *folder, const char *file, const char *question);

#endif
