// A JSON writer whose output is valid whatever bytes it is given.
#ifndef COMMON_JSON_H
#define COMMON_JSON_H

#include <stdbool.h>
#include <stdio.h>

// Starts as {.out = ...}. In every call, `key` is NULL inside an array and for the outermost value.
struct json {
    FILE *out;
    int depth;
    bool after_value;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);
// NULL is written as null, and a byte that is not UTF-8 as U+FFFD.
void json_string(struct json *json, const char *key, const char *value);
void json_integer(struct json *json, const char *key, long long value);
// NaN and the infinities are written as null.
void json_number(struct json *json, const char *key, double value);
void json_bool(struct json *json, const char *key, bool value);

#endif
