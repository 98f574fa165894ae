/* A table in which each operator has a "vendor" candidate before the host's. That candidate runs
 * the host's kernel, and then goes wrong as it is told to. */
#ifndef TESTS_FIRST_CALL_PLANTED_H
#define TESTS_FIRST_CALL_PLANTED_H

#include "core/candidates.h"

#include <stdatomic.h>

enum planted_fault {
    PLANTED_NONE,
    PLANTED_IDLE, /* it computes nothing, and says that all is well */
    PLANTED_OVERRUN,
    PLANTED_REFUSAL,
    PLANTED_NO_MEMORY,
    PLANTED_FULL_CARD, /* this and the next are told only in words, as a vendor's exception does */
    PLANTED_BUSY_CARD,
};

/* NULL, or what decides on each call of a vendor candidate. */
extern enum planted_fault (*plant)(const struct op_call *call);
extern atomic_uint vendor_runs;

#endif
