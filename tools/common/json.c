#include "common/json.h"

#include "common/utf8.h"

#include <math.h>

static void write_quoted(FILE *out, const char *string) {
    fputc('"', out);
    const char *plain = string;
    while (*string) {
        uint32_t character = 0;
        size_t length = utf8_decode(string, &character);
        bool quote = character == '"' || character == '\\';
        if (length && !quote && !utf8_is_control(character)) {
            string += length;
            continue;
        }
        fwrite(plain, 1, (size_t)(string - plain), out);
        if (quote)
            fprintf(out, "\\%c", (char)character);
        else
            fprintf(out, "\\u%04x", length ? character : 0xfffd);
        plain = string += length ? length : 1;
    }
    fputs(plain, out);
    fputc('"', out);
}

static void new_line(const struct json *json) {
    fputc('\n', json->out);
    for (int i = 0; i < json->depth; i++)
        fputs("  ", json->out);
}

static void begin_value(struct json *json, const char *key) {
    if (json->after_value)
        fputc(',', json->out);
    if (json->depth)
        new_line(json);
    if (key) {
        write_quoted(json->out, key);
        fputs(": ", json->out);
    }
    json->after_value = true;
}

static void begin_group(struct json *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->out);
    json->depth++;
    json->after_value = false;
}

static void end_group(struct json *json, char bracket) {
    json->depth--;
    if (json->after_value)
        new_line(json);
    fputc(bracket, json->out);
    json->after_value = json->depth > 0;
    if (!json->depth)
        fputc('\n', json->out);
}

void json_begin_object(struct json *json, const char *key) {
    begin_group(json, key, '{');
}

void json_end_object(struct json *json) {
    end_group(json, '}');
}

void json_begin_array(struct json *json, const char *key) {
    begin_group(json, key, '[');
}

void json_end_array(struct json *json) {
    end_group(json, ']');
}

void json_string(struct json *json, const char *key, const char *value) {
    begin_value(json, key);
    if (value)
        write_quoted(json->out, value);
    else
        fputs("null", json->out);
}

void json_integer(struct json *json, const char *key, long long value) {
    begin_value(json, key);
    fprintf(json->out, "%lld", value);
}

void json_number(struct json *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->out, "%.9g", value);
    else
        fputs("null", json->out);
}

void json_bool(struct json *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}
