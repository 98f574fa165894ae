// Sorts findings into what the text shows as one.
#ifndef RENDER_GROUPS_H
#define RENDER_GROUPS_H

#include "judge/report.h"

// The findings of one cause in one file, and the other files that have the same.
struct group {
    LIST_OF(const struct finding *);
    struct strings other_files;
    size_t total; // of findings, in all of those files
};

struct groups {
    LIST_OF(struct group *);
};

// Errors come first, and a root cause before its evidence. Only `wanted` findings are taken.
struct groups groups_of_files(struct arena *arena, const struct report *report, const bool *wanted);

// Folds each group into the first one that has the same cause.
struct groups groups_join_files(struct arena *arena, const struct groups *groups);

// Equal for findings of one severity, code and cause.
const char *groups_kind(struct arena *arena, const struct group *group);

#endif
