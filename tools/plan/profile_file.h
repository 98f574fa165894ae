// From a trial's profile on disk to the planner's input, through the bridge's own reader.
#ifndef PLAN_PROFILE_FILE_H
#define PLAN_PROFILE_FILE_H

#include "plan/core/profile.h"
#include "plan/facts.h"

struct profile_file {
    struct plan_profile profile;
    const char *text;  // tidied, to compile into the library
    const char *retry; // what needs trying again, or NULL
    const char *error; // if set, it is damaged or of another SDK, and nothing else is set
};

// `untried` is the plan that was made without it.
struct profile_file profile_file_read(struct arena *arena, const char *path,
                                      const struct facts *facts, const struct plan *untried);

#endif
