// The releases of other libraries that a file needs, as its symbol versions tell.
#ifndef JUDGE_FLOORS_H
#define JUDGE_FLOORS_H

#include "judge/report.h"

// GLIBC_2.28 is the number "2.28" of the family "GLIBC".
struct release {
    const char *family, *number; // both NULL for a version with no number, such as GLIBC_PRIVATE
};

struct release release_of(struct arena *arena, const char *version);
// Compares two numbers of one family, whether dots or underscores part them.
bool release_is_above(struct arena *arena, const char *number, const char *other);
// False for what no symbol version can be compared with, such as GLIBC_217 or GLIBCXX_6.0.19.
bool release_is_well_formed(struct release release);

// One version that a file cannot load without.
struct floor {
    const char *file, *library, *version;
    struct release release;
    struct strings symbols; // those that ask for it
};

struct floors {
    LIST_OF(struct floor);
};

struct floors floors_of(struct arena *arena, struct library file);

// The values of --max-version.
struct ceiling {
    struct release release;
    bool applied; // some file needs a version of its family
};

struct ceilings {
    LIST_OF(struct ceiling);
};

void floors_check(struct report *report, struct library file, const struct ceilings *ceilings);

// Fails each ceiling that looks like a typing slip. Call it after the last file.
void floors_check_unapplied(struct report *report, const struct ceilings *ceilings);

#endif
