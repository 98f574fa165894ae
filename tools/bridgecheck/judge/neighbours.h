// Libraries that the loader does not load, but that the author may have had in mind.
#ifndef JUDGE_NEIGHBOURS_H
#define JUDGE_NEIGHBOURS_H

#include "resolve/closure.h"

struct shadow {
    struct library hidden; // a copy later on the search path
    const struct loaded *winner;
};

struct neighbours {
    struct {
        LIST_OF(struct shadow);
    } shadows;
    struct libraries unlinked; // beside the object and its libraries, or a runtime such as libm
};

struct neighbours neighbours_of(const struct closure *closure, const struct loaded *object);

#endif
