// One candidate's line of a table: source [| return type | function(parameters) [| note]]
#ifndef PLAN_CANDIDATE_LINE_H
#define PLAN_CANDIDATE_LINE_H

#include "plan/core/table.h"

#define IDENTIFIER_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

// Fills in what the line itself says. Returns what is wrong with it, or NULL.
const char *candidate_line_parse(struct arena *arena, const char *line,
                                 struct table_candidate *candidate);
bool is_identifier(const char *word);

#endif
