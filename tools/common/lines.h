// The line format that CMake reads: one record a line, its fields split by tabs.
#ifndef COMMON_LINES_H
#define COMMON_LINES_H

#include <stdio.h>

// In a field, % ; [ ] \ and control characters are written as %XX. NULL is an empty field.
void lines_write(FILE *out, const char *const *fields, size_t count);

#define LINES_RECORD(out, ...)                                                                     \
    lines_write(out, (const char *const[]){__VA_ARGS__},                                           \
                sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

#endif
