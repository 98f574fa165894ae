/* Runs a checked call on the first candidate that takes it. */
#ifndef IXB_DISPATCH_H
#define IXB_DISPATCH_H

#include "core/candidates.h"

ixb_status dispatch(const struct op_call *call);

uint64_t dispatch_calls_served(const struct candidate *candidate);

/* Clears ixb_last_candidate, for a call that may reach no provider. */
void dispatch_forget_last(void);

#endif
