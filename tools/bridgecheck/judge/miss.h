// The finding for a name that is not there, shared by missing exports and undefined symbols.
#ifndef JUDGE_MISS_H
#define JUDGE_MISS_H

#include "judge/report.h"
#include "names/near_miss.h"

// Only so many misses of one run get a search for a similar name, which reads every export.
enum {
    MISS_MAX_SUGGESTIONS = 12
};

// `verdict` follows the wanted name in the message, as in "is not exported".
struct finding miss_finding(struct arena *arena, const struct entry *wanted, const char *verdict,
                            const struct near_miss *miss);
// Why the libraries do not export an entry.
struct near_miss miss_explain_export(struct arena *arena, const struct entry *wanted,
                                     const struct libraries *libraries, bool suggest);
// The reason and what is offered, in one line.
const char *miss_explanation(struct arena *arena, const struct near_miss *miss);

#endif
