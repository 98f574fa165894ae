// From the user's settings to each operator's forced provider.
#ifndef PLAN_CHOICE_H
#define PLAN_CHOICE_H

#include "plan/core/plan.h"

// Sets each decision's `forced`; a choice holds for the whole group. Returns an error, or NULL.
const char *choices_resolve(struct arena *arena, const struct plan_input *input, struct plan *plan);

#endif
