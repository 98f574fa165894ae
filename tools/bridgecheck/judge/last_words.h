// The part of a failed child's output that says what went wrong.
#ifndef JUDGE_LAST_WORDS_H
#define JUDGE_LAST_WORDS_H

#include "common/text.h"

// The exception or fatal error in standard error, else its last line; "" if it is empty.
const char *last_words_of_crash(struct arena *arena, const struct text *errors);
// An exception's text, whose lines are parted by tabs, on one line and without its stack trace.
const char *last_words_of_exception(struct arena *arena, const char *text);

#endif
