/* One run of the first-call check: a candidate on a known input, against the host. */
#ifndef IXB_FIRST_CALL_RUN_H
#define IXB_FIRST_CALL_RUN_H

#include "core/candidates.h"
#include "inputs/likeness.h"

enum finding_kind {
    FOUND_RIGHT,
    FOUND_DECLINED,
    FOUND_REFUSED, /* it failed, and wrote nothing */
    FOUND_WRONG,
    FOUND_NOTHING, /* the check could not run, which says nothing of the candidate */
};

struct finding {
    enum finding_kind kind;
    ixb_status status; /* with FOUND_NOTHING, what the real call fails with */
    char detail[400];
};

/* The real call gives the device, the type, the layout, and a stream to wait for. None of its
 * tensors is touched. Runs must not overlap. */
struct finding check_run(const struct candidate *candidate, const struct op_call *real,
                         const struct likeness *like);

/* A run on the likeness, and then one on the operator's second input if it has one. */
struct finding check_likeness(const struct candidate *candidate, const struct op_call *real,
                              struct likeness like);

/* A run gets its op_call from the operator's own entry point, which it calls with this address as
 * the stream. Dispatch then copies the call here, and does not serve it. */
extern struct op_call check_held_call;

/* Serves a call whose is_reference is set. */
ixb_status check_reference(const struct op_call *call);

#endif
