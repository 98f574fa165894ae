// Two names, one above the other, with the part that differs marked.
#ifndef RENDER_CONTRAST_H
#define RENDER_CONTRAST_H

#include "common/terminal.h"

// The mark is colour on a terminal, and else a line of its own. `second` may be NULL.
void contrast_write(const struct terminal *terminal, const char *first_label, const char *first,
                    const char *second_label, const char *second);

#endif
