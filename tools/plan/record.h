// The build record, behind ixb_build_record(): lines of "key value".
#ifndef PLAN_RECORD_H
#define PLAN_RECORD_H

#include "plan/facts.h"

// The words after `key` on the first line that starts with it; none if there is no such line.
struct strings record_words(struct arena *arena, const char *record, const char *key);
// Those words with a space between them.
const char *record_text(struct arena *arena, const char *record, const char *key);
// CMake's lines, and then the plan's. `profile_text` is "" without a profile.
const char *record_of(struct arena *arena, const struct facts *facts, const struct plan *plan,
                      const char *profile_text);
// Makes the routes those of a reused build, which may have more providers than this host could.
void record_adopt_routes(struct arena *arena, const char *record, struct plan *plan);

#endif
