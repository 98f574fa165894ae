// IXBRIDGE_PREBUILT: an earlier build is reused if it is as good as the one that this host would
// make. docs/cmake.md lists the conditions.
#ifndef PLAN_PREBUILT_H
#define PLAN_PREBUILT_H

#include "plan/facts.h"

struct prebuilt_choice {
    const char *library, *record; // NULL if nothing is reused
    const char *module;           // NULL if the Python module is to be built, or is not wanted
    struct strings notes;         // a sentence about each file that was looked at
    struct strings watched;       // the choice may change when one of these paths does
    const char *error;            // if set, configure must stop
};

// `record` is the build record that this host would write for `plan`.
struct prebuilt_choice prebuilt_choose(struct arena *arena, const struct facts *facts,
                                       const struct plan *plan, const char *record);

#endif
