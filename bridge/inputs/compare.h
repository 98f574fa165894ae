// Holds what a candidate left in a buffer against the host reference.
#ifndef IXB_INPUTS_COMPARE_H
#define IXB_INPUTS_COMPARE_H

#include "inputs/problem.h"

// An element passes within tolerance * (|wanted| + the root mean square of all wanted elements).
static inline double type_tolerance(enum element_type type) {
    return type == ELEMENT_F32 ? 0x1p-14 : type == ELEMENT_F16 ? 0x1p-8 : 0x1p-5;
}

// NULL if all is well. Else "cause: detail" for the first fault, where the cause is guard,
// changed-input or values. Integers must match exactly.
const char *operand_compare(struct arena *arena, const struct operand *operand, const char *after,
                            double tolerance);

// Returns the operand's buffer as it is now, in host memory; or NULL, with the reason in `fault`.
typedef const char *operand_reader(void *context, const struct operand *operand,
                                   const char **fault);

// Compares every operand, with the operator's tolerance. The cause may also be error.
const char *problem_compare(struct problem *problem, operand_reader *read, void *context);
// Whether a call that failed has left every byte as it was, and so has only refused the input.
bool problem_is_untouched(struct problem *problem, operand_reader *read, void *context);

// A vendor's function reports a full, busy or absent card only in the text of its exception. That
// is not the candidate's fault. Returns the status for such a message, and IXB_OK for any other.
ixb_status card_fault_status(const char *message);

#endif
