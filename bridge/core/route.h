/* The order in which an operator's candidates are tried. */
#ifndef IXB_ROUTE_H
#define IXB_ROUTE_H

#include "core/candidates.h"
#include "core/profile_case.h"
#include "core/profile_data.h"
#include "core/route_sizes.h"

enum {
    ROUTE_MAX_CANDIDATES = 16
};

/* The trial saw the candidate refuse calls with a size in this range. */
struct refused_size {
    struct refused_size *next;
    const struct candidate *candidate;
    const struct call_size *size;
    int64_t least, most;
    const char *reason;
};

struct route {
    size_t count;
    const struct candidate *candidates[ROUTE_MAX_CANDIDATES];
    size_t wrong_count;
    const struct candidate
        *wrong[ROUTE_MAX_CANDIDATES]; /* by the profile; never among the candidates */
    size_t proven_count;
    const struct candidate *proven[ROUTE_MAX_CANDIDATES]; /* right, by a result that still holds */
    const struct profile_inputs *proven_on[ROUTE_MAX_CANDIDATES]; /* each one's, or NULL */
    struct refused_size *refused;
    const char *fault; /* why the profile cannot be used, so that this route is empty; or NULL */
    bool timed;        /* a trial has timed this size class, with a model's long chunk */
    bool profiled;     /* the profile set this order */
    bool blocked;      /* the forced provider is wrong, so it is empty */
    bool chosen;       /* by ixb_choose_provider */
};

/* The route for one case and size class of the operator. It may be built in `spare`. */
const struct route *route_find(enum operator_id op, int case_index, enum size_class size_class,
                               struct route *spare);

bool route_has_proven(const struct route *route, const struct candidate *candidate);
/* The inputs on which a trial found the candidate right, or NULL. */
const struct profile_inputs *route_proof(const struct route *route,
                                         const struct candidate *candidate);
bool route_has_wrong(const struct route *route, const struct candidate *candidate);

/* NULL if the candidate takes the call; else why not, by its own limits or by the profile. */
const char *route_refusal(const struct route *route, const struct candidate *candidate,
                          const struct op_call *call);

/* Leaves an operator to one candidate, or to all those of its provider. NULL ends that. The other
 * operators of its group, and those that follow the group, go to the same provider. */
void route_choose(enum operator_id op, const struct candidate *candidate, bool whole_provider);

#endif
