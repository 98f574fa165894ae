// UTF-8, strictly: no overlong forms, no surrogates.
#ifndef COMMON_UTF8_H
#define COMMON_UTF8_H

#include "common/text.h"

#include <stdint.h>

// The length of the character that starts the string, or 0 if those bytes are not valid.
size_t utf8_decode(const char *string, uint32_t *character);
void utf8_append(struct text *text, uint32_t character);
// Whether a terminal would act on it: C0, DEL, C1, and the marks that reorder or break a line.
bool utf8_is_control(uint32_t character);

#endif
