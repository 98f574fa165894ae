/* The first-call check. A candidate gets a small known input before it gets the caller's, once for
 * each likeness of call in this process, unless a trial has passed it on such an input. */
#ifndef IXB_FIRST_CALL_H
#define IXB_FIRST_CALL_H

#include "core/route.h"

/* Sets `why_not` to NULL if the candidate may serve the call, and else to a reason that lives as
 * long as the library. Fails the call if that cannot be found out now. */
ixb_status first_call_admit(const struct route *route, const struct candidate *candidate,
                            const struct op_call *call, const char **why_not);

/* NULL, or why this process's checks keep the candidate from all calls of the case. */
const char *first_call_objection(const struct candidate *candidate, int case_index);

/* Whether it has passed the check for any call of the case. */
bool first_call_has_passed(const struct candidate *candidate, int case_index);

#endif
