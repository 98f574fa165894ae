/* The candidates that configure compiled into this library; it generates their definitions. */
#ifndef IXB_CANDIDATES_H
#define IXB_CANDIDATES_H

#include "core/kernel.h"
#include "core/table.h"

enum candidate_role {
    ROLE_SERVES,
    ROLE_FORCED,    /* serves, and goes first even where the default order would not put it so */
    ROLE_HELD_BACK, /* unproven, or grouped with such: serves only if chosen or proven by a trial */
};

enum {
    ANY_DEVICE = 0
};

struct candidate {
    enum operator_id op;
    const char *name; /* "provider/source", or "provider/source:reading" */
    const char *provider;
    const char *symbol, *library; /* the vendor's function, or NULL */
    const struct op_kernel *kernel;
    int reading;
    int32_t device_type; /* the memory that it takes, or ANY_DEVICE */
    enum candidate_role role;
    unsigned provider_traits;
};

/* Whether its values are unknown until it has run on this host: a vendor's code, or device code.
 * The others are the reference, PyTorch's own operators, and chains of operators. */
static inline bool candidate_needs_proof(const struct candidate *candidate) {
    return candidate->provider_traits == 0;
}

/* Each operator's candidates stand together, best first. */
extern const struct candidate candidates[];
extern const size_t candidate_count;

/* For each operator, why the providers that would have been better are not there. May be "". */
extern const char *const rejection_reasons[OPERATOR_COUNT];

#endif
