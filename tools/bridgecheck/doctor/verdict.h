// Each operator's providers in order, as cmake/detail/flow/pick.cmake picks them before a trial.
#ifndef DOCTOR_VERDICT_H
#define DOCTOR_VERDICT_H

#include "doctor/table.h"

struct rejection {
    const char *provider, *reason;
};

struct verdict {
    const char *op;
    const struct table_row *pick; // never NULL: the last row of each operator needs nothing
    struct strings fallbacks;
    struct {
        LIST_OF(struct rejection);
    } rejected;
    const char *next_step;
};

struct verdicts {
    LIST_OF(struct verdict);
};

// The rows must have their reasons. `api` is this ixformer's namespace, or NULL.
struct verdicts verdicts_reach(struct arena *arena, const struct table *table, const char *api);

#endif
