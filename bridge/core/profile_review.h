/* Brings a stored profile up to date with the build that reads it, going by the build record. */
#ifndef IXB_PROFILE_REVIEW_H
#define IXB_PROFILE_REVIEW_H

#include "core/profile_binding.h"

enum {
    RETRY_TEXT_SIZE = 1536
};

/* Makes `reviewed`, which must be released, from the lines of `stored` that still hold.
 *
 * A result lapses when its candidate's own sources have changed, or one of `changes` touches it.
 * A lapsed result is dropped, but for `wrong`, which stays. Format 1 does not say whose sources
 * changed, so there a result stays unless `changes` touches it. Each that stays in spite of a
 * change is followed by a `retry` line.
 *
 * `retry` becomes a sentence about what needs trying, again or for the first time, or "". False if
 * out of memory. */
bool profile_review(struct profile *reviewed, const struct profile *stored, const char *record,
                    const struct host_changes *changes, char retry[RETRY_TEXT_SIZE]);

/* Adds the lines of `other`, which rank below the profile's own. False if out of memory. */
bool profile_append(struct profile *profile, const struct profile *other);

/* Makes each `order` line again, from the results and this build's candidates. False if out of
 * memory. */
bool profile_remake_orders(struct profile *profile, const char *record);

#endif
