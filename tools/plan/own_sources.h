// The sources that a trial's result for one candidate depends on.
#ifndef PLAN_OWN_SOURCES_H
#define PLAN_OWN_SOURCES_H

#include "plan/core/table.h"

// A digest of the candidate's line in the table, `settings`, and its own files under `folder`:
// its source, what that includes, and the files that implement those headers. The contract between
// the core and all providers, core/kernel.h and what it includes, does not count.
const char *own_sources_digest(struct arena *arena, const char *folder, const struct table *table,
                               const struct table_candidate *candidate, const char *settings);

#endif
