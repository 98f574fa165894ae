// What a trial takes over from the profile that it adds to.
#ifndef TRIAL_JUDGE_EARLIER_H
#define TRIAL_JUDGE_EARLIER_H

#include "judge/trial.h"

// Takes over the results that still hold. Returns a sentence about what needs trying again, or "".
const char *earlier_adopt(struct trial *trial, const struct profile *stored);
// Takes over only the verdicts of wrong and the refused sizes, since believing those is safe
// whatever the damage. Returns how many such verdicts there are.
size_t earlier_salvage(struct trial *trial, const struct profile *damaged);

#endif
