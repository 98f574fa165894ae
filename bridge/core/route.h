/* The order in which an operator's candidates are tried. */
#ifndef IXB_ROUTE_H
#define IXB_ROUTE_H

#include "core/candidates.h"

enum {
    ROUTE_MAX_STEPS = 16,
    ALL_CASES = (1 << FLOAT_TYPE_COUNT * KV_LAYOUT_COUNT) - 1,
};

struct route_step {
    const struct candidate *candidate;
    unsigned cases; /* the types and layouts that it may serve, as route_case() bits */
};

struct route {
    size_t count;
    bool chosen; /* by ixb_choose_provider */
    struct route_step steps[ROUTE_MAX_STEPS];
};

static inline unsigned route_case(enum element_type type, enum kv_layout layout) {
    return 1U << ((unsigned)layout * FLOAT_TYPE_COUNT + (unsigned)type);
}

/* The route for memory of `device_type`. It may be built in `spare`. */
const struct route *route_find(enum operator_id op, int32_t device_type, struct route *spare);

/* Leaves an operator to one candidate, or to all those of its provider. NULL ends that. */
void route_choose(enum operator_id op, const struct candidate *candidate, bool whole_provider);

#endif
