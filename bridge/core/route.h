/* The order in which an operator's candidates are tried. */
#ifndef IXB_ROUTE_H
#define IXB_ROUTE_H

#include "core/candidates.h"
#include "core/profile_case.h"

enum {
    ROUTE_MAX_STEPS = 16
};

struct route {
    size_t count;
    const struct candidate *steps[ROUTE_MAX_STEPS];
    size_t wrong_count;
    const struct candidate *wrong[ROUTE_MAX_STEPS]; /* by the profile; never among the steps */
    bool profiled;                                  /* the profile set this order */
    bool blocked;                                   /* the forced provider is wrong: no steps */
    bool chosen;                                    /* by ixb_choose_provider */
};

/* The route for one case of the operator. It may be built in `spare`. */
const struct route *route_find(enum operator_id op, int case_index, struct route *spare);

/* Leaves an operator to one candidate, or to all those of its provider. NULL ends that. */
void route_choose(enum operator_id op, const struct candidate *candidate, bool whole_provider);

#endif
