#ifndef DOCTOR_RUN_H
#define DOCTOR_RUN_H

#include "common/child.h"

// Runs a NULL-terminated command, followed by `more` words unless that is NULL.
struct child_result doctor_run(struct arena *arena, const char *const *command,
                               const struct strings *more, double seconds);

#endif
