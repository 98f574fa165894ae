/* Reads the parts of a build record that a profile is compared with. */
#ifndef IXB_PROFILE_RECORD_H
#define IXB_PROFILE_RECORD_H

#include <stdbool.h>
#include <stddef.h>

enum {
    RECORD_VALUE_SIZE = 128,
};

/* The value of `key`, or "none". */
void record_value(const char *record, const char *key, char value[RECORD_VALUE_SIZE]);

/* A line "candidate OP NAME MEMORY NEEDS DIGEST". Each operator's stand together, in the
 * default order. */
struct built_candidate {
    char op[RECORD_VALUE_SIZE], name[RECORD_VALUE_SIZE];
    char memory[8];  /* "cpu", "cuda" or "any" */
    char needs[32];  /* its provider's `needs` in candidates.txt, or "-" */
    char digest[24]; /* of its own sources */
    size_t place;    /* among those lines */
    const char *line;
};

/* Moves on to the next one; from {0}, to the first. False after the last. */
bool record_next_candidate(const char *record, struct built_candidate *candidate);
bool record_find_candidate(const char *record, const char *name, struct built_candidate *candidate);
/* Whether two operators are the same or on one `group` line, or `op` follows `other`. */
bool record_groups(const char *record, const char *op, const char *other);

#endif
