// Holds what a candidate left in a buffer against the host reference.
#ifndef TRIAL_WORKER_COMPARE_H
#define TRIAL_WORKER_COMPARE_H

#include "worker/operand.h"

// An element passes within tolerance * (|wanted| + the root mean square of all wanted elements).
static inline double type_tolerance(enum element_type type) {
    return type == ELEMENT_F32 ? 0x1p-14 : type == ELEMENT_F16 ? 0x1p-8 : 0x1p-5;
}

// NULL if all is well. Else "cause: detail" for the first fault, where the cause is guard,
// changed-input or values. Integers must match exactly.
const char *operand_compare(struct arena *arena, const struct operand *operand, const char *after,
                            double tolerance);

#endif
