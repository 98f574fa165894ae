// Summarises repeated measurements.
#ifndef TRIAL_SPREAD_H
#define TRIAL_SPREAD_H

#include "common/arena.h"
#include "core/profile_order.h"

// Sorts the samples, of which there is at least one.
struct spread spread_of(double *samples, size_t count);
// As spread_parse reads it.
const char *spread_text(struct arena *arena, const struct spread *spread);

#endif
