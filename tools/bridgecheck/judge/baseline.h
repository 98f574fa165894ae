// The findings of an earlier run, which no longer fail.
#ifndef JUDGE_BASELINE_H
#define JUDGE_BASELINE_H

#include "common/map.h"
#include "common/text.h"

struct old_finding {
    const char *id, *code, *cause, *file, *subject;
    const char *severity; // before any policy; the worst, if several findings have this id
    bool names_users;     // 0.1.0 did not say which checked files had a finding
    bool still_there;
};

// Starts as {0}.
struct baseline {
    struct map by_id;
    struct map details; // each finding's symbols and checked files
    LIST_OF(struct old_finding *);
};

// Names a finding in a way that outlives a move of the tree under `root`, which is absolute, and
// a new name for a package.
const char *baseline_id(struct arena *arena, const char *root, struct old_finding finding);

// The same for a file.
const char *baseline_file_id(struct arena *arena, const char *root, const char *path);

// Reads the output of `verify --json`. Returns NULL, or what is wrong.
const char *baseline_read(struct arena *arena, const char *path, const char *root,
                          struct baseline *baseline);

// A finding, as one checked file meets it.
struct meeting {
    const char *id, *severity;
    const char *user; // the checked file's id; NULL if there is none
    const struct strings *symbols;
};

// Whether the baseline has all of it: the finding, no milder, in that file and for those symbols.
// One of that id counts as still there in any case.
bool baseline_meet(const struct baseline *baseline, struct meeting meeting);

#endif
