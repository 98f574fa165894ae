// A summary of repeated measurements, in seconds.
#ifndef TRIAL_SPREAD_H
#define TRIAL_SPREAD_H

#include "common/arena.h"

#include <stdbool.h>

// All 0 if nothing was measured.
struct spread {
    double median, lower_quartile, upper_quartile, least, most;
};

// Sorts the samples, of which there is at least one.
struct spread spread_of(double *samples, size_t count);
// Five numbers with spaces between, in the struct's order.
const char *spread_text(struct arena *arena, const struct spread *spread);
struct spread spread_parse(const char *text);

#endif
