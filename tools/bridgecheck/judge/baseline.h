// The findings of an earlier run, which no longer fail.
#ifndef JUDGE_BASELINE_H
#define JUDGE_BASELINE_H

#include "common/map.h"
#include "common/text.h"

struct old_finding {
    const char *id, *code, *cause, *file, *subject;
    bool still_there;
};

// Starts as {0}.
struct baseline {
    struct map by_id;
    LIST_OF(struct old_finding *);
};

// Names a finding in a way that outlives a move of the tree under `root`, which is absolute, and
// a new name for a package.
const char *baseline_id(struct arena *arena, const char *root, struct old_finding finding);

// Reads the output of `verify --json`. Returns NULL, or what is wrong.
const char *baseline_read(struct arena *arena, const char *path, const char *root,
                          struct baseline *baseline);

// Whether the baseline has this finding, which then counts as still there.
bool baseline_meet(const struct baseline *baseline, const char *id);

#endif
