// What a configure of this host would pick: doctor's answers, put through configure's planner.
#ifndef DOCTOR_PROSPECTS_H
#define DOCTOR_PROSPECTS_H

#include "doctor/compilers.h"
#include "doctor/vendor.h"
#include "plan/core/plan.h"

#define DOCTOR_NO_CUDA "This torch has no CUDA. For a card, use the Python that has CoreX's torch."

struct prospects {
    struct table table;
    const struct plan_answer
        *answers; // by candidate; `mangled` is set wherever the function exists
    struct plan plan;
};

struct prospects prospects_of(struct arena *arena, const struct sdk *sdk,
                              const struct compilers *compilers, const struct python *python,
                              const struct vendor *vendor);
// The name of the provider that the operator's calls try first, or NULL.
const char *prospects_provider(const struct plan_decision *decision);
// Whether that provider has kernels for the card, or leaves the work to other operators.
bool prospects_are_on_card(const struct plan_decision *decision);
const char *prospects_next_step(const struct prospects *prospects,
                                const struct plan_decision *decision);

#endif
