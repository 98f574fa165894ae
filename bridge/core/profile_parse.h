/* From a profile's lines to its records. */
#ifndef IXB_PROFILE_PARSE_H
#define IXB_PROFILE_PARSE_H

#include "core/profile_data.h"

/* Adds the records of profile->text, which is in format `version`. A line that makes no sense is
 * passed over, unless it tells of a fault: only a damaged profile has one, and the checksum has
 * found that out. */
void profile_parse_lines(struct arena *arena, struct profile *profile, long version);

/* `text` is what follows the key on an `inputs` line. */
const struct profile_inputs *profile_parse_inputs(struct arena *arena, const char *key,
                                                  const char *text);

#endif
