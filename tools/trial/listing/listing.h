// `ixbridge-trial --listing`: the code of the chosen candidates' kernels.
#ifndef TRIAL_LISTING_LISTING_H
#define TRIAL_LISTING_LISTING_H

#include "judge/trial.h"
#include "listing/disassembly.h"

struct listing {
    enum operator_id op;
    const struct trial_candidate *candidate;
    struct functions functions;
    const char *problem; // why some or all are missing, or NULL
};

struct listings {
    LIST_OF(struct listing);
};

struct listings listings_make(const struct trial *trial);
// Returns how many functions it showed.
size_t show_listings(const struct trial *trial, const struct listings *listings);

#endif
