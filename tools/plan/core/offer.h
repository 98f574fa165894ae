// What one provider can do for one operator, going by the probes alone.
#ifndef PLAN_OFFER_H
#define PLAN_OFFER_H

#include "plan/core/plan.h"

enum offer_state {
    OFFER_UNUSABLE,
    OFFER_UNPROVEN, // it is compiled, and serves only if it is forced or a trial proves it
    OFFER_READY,
};

struct offer {
    enum offer_state state;
    struct table_candidates usable; // empty if it is unusable
    const char *reason;             // why it is not ready
};

// A provider that cannot serve the rest of the operator's group is at best unproven.
struct offer offer_of(struct arena *arena, const struct plan_input *input,
                      const struct table_operator *op, const struct table_provider *provider);
// Why the candidate cannot be compiled and linked, or NULL if it can.
const char *offer_obstacle(const struct plan_input *input, const struct table_candidate *candidate);

#endif
