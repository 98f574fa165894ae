/* Brings a stored profile up to date with the build that reads it, going by the build record. */
#ifndef IXB_PROFILE_REVIEW_H
#define IXB_PROFILE_REVIEW_H

#include "core/profile_binding.h"

/* Returns what still holds of `stored`.
 *
 * A result lapses when its candidate's own sources have changed, or one of `changes` touches it.
 * A lapsed result is dropped, but for `wrong`, which stays. Format 1 does not say whose sources
 * changed, so there a result stays unless `changes` touches it. Each that stays in spite of a
 * change is marked as needing a retry.
 *
 * `retry` becomes a sentence about what needs trying, again or for the first time, or "". */
struct profile profile_review(struct arena *arena, const struct profile *stored, const char *record,
                              const struct host_changes *changes, const char **retry);

/* Only the verdicts of wrong and the refused sizes, which are safe to believe of any profile. */
struct profile profile_faults(struct arena *arena, const struct profile *profile);

/* Adds the entries of `lower`, which rank below the profile's own, and makes the orders again. A
 * fault there is left out only if the profile has found the candidate right on the same inputs. */
void profile_join(struct arena *arena, struct profile *profile, const struct profile *lower,
                  const char *record);

#endif
