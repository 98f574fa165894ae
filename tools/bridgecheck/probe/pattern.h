// POSIX extended regular expressions, for what compilers and linkers print. A pattern is always a
// constant of ours, and "." never matches a newline.
#ifndef PROBE_PATTERN_H
#define PROBE_PATTERN_H

#include "common/text.h"

bool pattern_matches(const char *text, const char *pattern);
// A group of the first match, 0 for the whole of it; NULL if there is no match.
const char *pattern_group(struct arena *arena, const char *text, const char *pattern, size_t group);
// That group of every match. The pattern must not match an empty string.
struct strings pattern_groups(struct arena *arena, const char *text, const char *pattern,
                              size_t group);
// The text with every match replaced. Likewise.
const char *pattern_replace(struct arena *arena, const char *text, const char *pattern,
                            const char *replacement);

#endif
