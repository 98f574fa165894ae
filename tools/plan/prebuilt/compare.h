// Compares a prebuilt's build record, `theirs`, with the one that this host would write, `ours`.
#ifndef PLAN_PREBUILT_COMPARE_H
#define PLAN_PREBUILT_COMPARE_H

#include "plan/core/plan.h"

// Why the prebuilt cannot stand in for a build of `plan`, or NULL. If its record names no
// architecture, a folder corex-<version>-<arch> in the path `library` does.
const char *compare_records(struct arena *arena, const char *theirs, const char *ours,
                            const struct plan *plan, const char *library);
// Whether each of the space-separated keys has one value in both records.
bool compare_keys_agree(struct arena *arena, const char *theirs, const char *ours,
                        const char *keys);

#endif
