// The findings of an earlier run, which no longer fail.
#ifndef JUDGE_BASELINE_H
#define JUDGE_BASELINE_H

#include "common/json_reader.h"
#include "common/map.h"

// A report says which form its ids have. Those of 0.2.0 name a library by its file, and a package
// without its variant.
enum {
    BASELINE_ID_FORM = 2
};

struct old_finding {
    const char *code, *cause, *file, *subject;
    bool still_there;
};

// Starts as {0}.
struct baseline {
    struct map by_id;
    LIST_OF(struct old_finding *);
    struct {
        LIST_OF(const struct json_value *);
    } reports;
};

// Reads the output of `verify --json` or of `diff --json`. Returns NULL, or what is wrong.
const char *baseline_read(struct arena *arena, const char *path, const char *root, bool of_diff,
                          struct baseline *baseline);

// The identity_by_soname and the identity_of_file: older reports do not tell the SONAME.
struct file_ids {
    const char *lasting, *literal;
};

// A finding, as one checked file meets it.
struct meeting {
    const char *code, *cause, *subject, *severity;
    struct file_ids file;
    struct file_ids user; // the checked file; NULLs if there is none
    const struct strings *symbols, *evidence;
};

// Whether the baseline has all of it: the finding, no milder, in that file, and with those symbols
// and that evidence. One of that id counts as still there in any case.
bool baseline_meet(const struct baseline *baseline, const char *root, struct meeting meeting);

#endif
