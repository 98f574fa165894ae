// Text that is safe to show, and colour where it is wanted.
#ifndef COMMON_TERMINAL_H
#define COMMON_TERMINAL_H

#include "common/arena.h"

#include <stdbool.h>
#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_DIM,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
};

struct terminal {
    FILE *out;
    bool colour;
};

// Colour is on only for a terminal that is not dumb, and only while NO_COLOR is unset or empty.
struct terminal terminal_open(FILE *out);
// Control characters (newlines too) and bytes that are not UTF-8 are written as \xNN.
void terminal_write(const struct terminal *terminal, enum style style, const char *string);
// Formats, then writes as terminal_write does. Only newlines that end the format stay newlines.
void terminal_printf(const struct terminal *terminal, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

#endif
