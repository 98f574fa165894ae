// The names under which the loader looks for libraries built for this processor.
#ifndef RESOLVE_PROCESSOR_H
#define RESOLVE_PROCESSOR_H

#include "common/text.h"
#include "read/machine.h"

struct processor {
    const char *platform;
    int x86_level;               // from 1 to 4; 0 for another machine
    struct strings levels;       // under glibc-hwcaps, best first
    struct strings legacy_names; // outermost folder first
};

// For another machine than this one, only what every processor of that machine has.
struct processor processor_describe(struct arena *arena, struct machine machine);

#endif
