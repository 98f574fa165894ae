// Who defines a name, and if nobody does, what comes closest.
#ifndef JUDGE_PROBE_H
#define JUDGE_PROBE_H

#include "names/near_miss.h"

struct definition {
    struct library library;
    uint32_t symbol;
};

struct probe {
    const struct entry *entry;
    struct {
        LIST_OF(struct definition);
    } definitions;           // in the order of the libraries
    struct near_miss miss;   // if there is no definition
    const char *explanation; // likewise: the near miss and the fix, in one line
};

// The entry must outlive the result.
struct probe probe_entry(struct arena *arena, const struct entry *entry,
                         const struct libraries *libraries);

#endif
