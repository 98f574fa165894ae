// The line format that CMake reads: one record a line, its fields split by tabs.
#ifndef COMMON_LINES_H
#define COMMON_LINES_H

#include "common/text.h"

#include <stdio.h>

// In a field, % ; [ ] \ and control characters are written as %XX. NULL is an empty field.
void lines_write(FILE *out, const char *const *fields, size_t count);

#define LINES_RECORD(out, ...)                                                                     \
    lines_write(out, (const char *const[]){__VA_ARGS__},                                           \
                sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

// Each record's first field is its kind.
struct records {
    LIST_OF(struct strings);
};

struct records lines_parse(struct arena *arena, const char *text);
// A field by its number, or NULL if it is empty or absent.
const char *lines_field(const struct strings *record, size_t number);
// Field 1 of each record of this kind, the empty ones aside.
struct strings lines_values(struct arena *arena, const struct records *records, const char *kind);
// The first of those, or NULL.
const char *lines_value(const struct records *records, const char *kind);

#endif
