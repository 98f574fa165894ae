// The parts of a model that its config.json shows, and that a trial of its shapes does not cover.
#ifndef TRIAL_MODEL_GAPS_H
#define TRIAL_MODEL_GAPS_H

#include "model_config.h"
#include "shape.h"

// A phrase for each, which ends in the key that shows it. `model` holds the sizes that were read.
struct strings model_gaps(const struct model_config *config, const struct shape *model);

#endif
