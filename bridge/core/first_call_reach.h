/* Whether a trial has already given a candidate all that a first-call check would. */
#ifndef IXB_FIRST_CALL_REACH_H
#define IXB_FIRST_CALL_REACH_H

#include "core/profile_data.h"
#include "inputs/likeness.h"

/* `tried` may be NULL. The answer errs towards no, which only costs a check. */
bool trial_reaches(const struct profile_inputs *tried, enum operator_id op,
                   const struct likeness *like);

#endif
