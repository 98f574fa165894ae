// Files that start with the byte order mark of UTF-16 or UTF-32, as Windows programs save them.
#ifndef COMMON_WIDE_TEXT_H
#define COMMON_WIDE_TEXT_H

#include "common/text.h"

// Adds the bytes to `out`: converted to UTF-8 if they start with such a mark, and else as they are.
// Returns NULL, or a clause about "it" that says why they cannot be converted.
const char *wide_text_append(struct text *out, const void *bytes, size_t size);

#endif
