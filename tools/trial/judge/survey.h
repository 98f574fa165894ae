// Asks the bridge what it is, and which candidates it has.
#ifndef TRIAL_JUDGE_SURVEY_H
#define TRIAL_JUDGE_SURVEY_H

#include "judge/trial.h"

// Gives up if the bridge does not load, or if the filters name nothing.
void survey_bridge(struct trial *trial);

#endif
