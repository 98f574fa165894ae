// Reads JSON into a tree. As Python's writer allows them, NaN and Infinity count as numbers.
#ifndef COMMON_JSON_READER_H
#define COMMON_JSON_READER_H

#include "common/text.h"

enum json_kind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
};

struct json_value {
    enum json_kind kind;
    const char *key;    // in an object; else NULL
    const char *string; // UTF-8
    double number;      // 0 or 1 for a bool
    LIST_OF(struct json_value);
};

// NULL if the text is no JSON; `*error` then says why, with the line.
const struct json_value *json_parse(struct arena *arena, const char *text, const char **error);
// The last member with that key. NULL if there is none, or if `object` is NULL or no object.
const struct json_value *json_member(const struct json_value *object, const char *key);

#endif
