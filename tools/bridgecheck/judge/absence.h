// Why a needed library is not found, and what would make the loader find it.
#ifndef JUDGE_ABSENCE_H
#define JUDGE_ABSENCE_H

#include "resolve/closure.h"

struct absence {
    const char *cause, *reason, *fix;
};

// Unless it looks `in_depth`, it reads no folder.
struct absence absence_explain(const struct closure *closure, const struct need *need,
                               bool in_depth);

#endif
