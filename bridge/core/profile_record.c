#include "core/profile_record.h"

#include <stdio.h>
#include <string.h>

/* Whether both texts start with the same word. */
static bool words_equal(const char *a, const char *b) {
    size_t length = strcspn(a, " \n");
    return length == strcspn(b, " \n") && strncmp(a, b, length) == 0;
}

void record_value(const char *record, const char *key, char value[RECORD_VALUE_SIZE]) {
    char start[64];
    int length = snprintf(start, sizeof start, "\n%s ", key);
    const char *line = strstr(record, start);
    const char *found = line && !strchr("\n", line[length]) ? line + length : "none";
    snprintf(value, RECORD_VALUE_SIZE, "%.*s", (int)strcspn(found, "\n"), found);
}

bool record_next_candidate(const char *record, struct built_candidate *candidate) {
    candidate->place = candidate->line ? candidate->place + 1 : 0;
    candidate->line = strstr(candidate->line ? candidate->line + 1 : record, "\ncandidate ");
    return candidate->line &&
           sscanf(candidate->line, " candidate %127s %127s %7s %31s %23s", candidate->op,
                  candidate->name, candidate->memory, candidate->needs, candidate->digest) == 5;
}

bool record_find_candidate(const char *record, const char *name,
                           struct built_candidate *candidate) {
    for (*candidate = (struct built_candidate){0}; record_next_candidate(record, candidate);)
        if (words_equal(name, candidate->name))
            return true;
    return false;
}

static bool line_has_word(const char *line, const char *word) {
    for (; *line == ' '; line += strcspn(line, " \n"))
        if (words_equal(++line, word))
            return true;
    return false;
}

bool record_groups(const char *record, const char *op, const char *other) {
    for (const char *line = record; (line = strstr(line, "\ngroup ")) != NULL;) {
        line += strlen("\ngroup");
        if (line_has_word(line, op) && line_has_word(line, other))
            return true;
    }
    for (const char *line = record; (line = strstr(line, "\nfollows ")) != NULL;) {
        line += strlen("\nfollows");
        if (words_equal(line + 1, op) && line_has_word(line, other))
            return true;
    }
    return words_equal(op, other);
}
