// Applies --ignore and --baseline to the changes between two releases, and counts what is left.
#ifndef JUDGE_EXCUSES_H
#define JUDGE_EXCUSES_H

#include "judge/difference.h"
#include "judge/report.h"

void excuses_apply(struct difference *difference, const struct report *report,
                   const struct release_tree *old, const struct release_tree *new);

#endif
