// The profile's file.
#ifndef TRIAL_JUDGE_STORE_H
#define TRIAL_JUDGE_STORE_H

#include "judge/trial.h"

// Where the profile goes, or NULL. Gives up now, not after the trial, if it could not be written.
const char *store_locate(struct trial *trial);
// Takes over the results that the file holds. Returns NULL, or a sentence about those that no
// longer count. Gives up if the file is something else, which must not be overwritten.
const char *store_load(struct trial *trial, const char *path);
// Adds this trial to the file, which is replaced in one step. Returns NULL, or what went wrong.
const char *store_save(struct trial *trial, const char *path);
// The results so far, for the stages of `op` to follow, in a file without a name. Returns its
// descriptor, which workers inherit and the caller closes.
int store_for_stages(const struct trial *trial, enum operator_id op);

#endif
