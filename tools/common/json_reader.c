#include "common/json_reader.h"

#include "common/utf8.h"

#include <stdlib.h>

enum {
    JSON_MAX_DEPTH = 64
};

struct json_parser {
    struct arena *arena;
    const char *at;
    const char *expected; // what should have stood at `at`, once reading has failed
};

static bool json_expected(struct json_parser *parser, const char *what) {
    parser->expected = what;
    return false;
}

static void json_skip_blanks(struct json_parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
}

static bool json_take(struct json_parser *parser, const char *word) {
    json_skip_blanks(parser);
    bool is_there = string_starts(parser->at, word);
    parser->at += is_there ? strlen(word) : 0;
    return is_there;
}

// The value of a \uXXXX at `text`, or -1.
static long json_code_unit(const char *text) {
    char digits[5] = "";
    if (!string_starts(text, "\\u") || strspn(text + 2, "0123456789abcdefABCDEF") < 4)
        return -1;
    return strtol(memcpy(digits, text + 2, 4), NULL, 16);
}

// A NUL, and half of a surrogate pair, become U+FFFD.
static bool json_read_escape(struct json_parser *parser, struct text *text) {
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = parser->at[1] ? strchr(letters, parser->at[1]) : NULL;
    if (letter) {
        text_append(text, &"\"\\/\b\f\n\r\t"[letter - letters], 1);
        parser->at += 2;
        return true;
    }
    long code = json_code_unit(parser->at);
    if (code < 0)
        return json_expected(parser, "an escape that JSON has");
    parser->at += 6;
    long low = json_code_unit(parser->at);
    if (code >= 0xd800 && code < 0xdc00 && low >= 0xdc00 && low < 0xe000) {
        code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
        parser->at += 6;
    }
    utf8_append(text, code == 0 || (code >= 0xd800 && code < 0xe000) ? 0xfffd : (uint32_t)code);
    return true;
}

static bool json_read_string(struct json_parser *parser, const char **string) {
    if (!json_take(parser, "\""))
        return json_expected(parser, "a name in double quotes");
    struct text text = {.arena = parser->arena};
    for (;;) {
        size_t length = strcspn(parser->at, "\"\\\n");
        text_append(&text, parser->at, length);
        parser->at += length;
        if (*parser->at != '\\')
            break;
        if (!json_read_escape(parser, &text))
            return false;
    }
    if (*parser->at != '"')
        return json_expected(parser, "a closing quote");
    parser->at++;
    *string = text_string(&text);
    return true;
}

static bool json_read_value(struct json_parser *parser, struct json_value *value, int depth);

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
static bool json_read_items(struct json_parser *parser, struct json_value *value, int depth) {
    bool is_object = value->kind == JSON_OBJECT;
    const char *end = is_object ? "}" : "]";
    if (depth == JSON_MAX_DEPTH)
        return json_expected(parser, "at most 64 levels of nesting");
    if (json_take(parser, end))
        return true;
    do {
        struct json_value item = {0};
        if (is_object && !json_read_string(parser, &item.key))
            return false;
        if (is_object && !json_take(parser, ":"))
            return json_expected(parser, "a colon");
        if (!json_read_value(parser, &item, depth + 1))
            return false;
        LIST_PUSH(parser->arena, value, item);
    } while (json_take(parser, ","));
    return json_take(parser, end) ||
           json_expected(parser, is_object ? "a comma or }" : "a comma or ]");
}

static bool json_read_number(struct json_parser *parser, struct json_value *value) {
    const char *digits = parser->at + (*parser->at == '-');
    bool is_word = string_starts(digits, "NaN") || string_starts(digits, "Infinity");
    if (!is_word && (*digits < '0' || *digits > '9'))
        return json_expected(parser, "a value");
    char *end = NULL;
    value->kind = JSON_NUMBER;
    value->number = strtod(parser->at, &end);
    parser->at = end;
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool json_read_value(struct json_parser *parser, struct json_value *value, int depth) {
    if (json_take(parser, "null"))
        return true;
    if (*parser->at == '{' || *parser->at == '[') {
        value->kind = *parser->at++ == '{' ? JSON_OBJECT : JSON_ARRAY;
        return json_read_items(parser, value, depth);
    }
    if (*parser->at == '"') {
        value->kind = JSON_STRING;
        return json_read_string(parser, &value->string);
    }
    value->kind = JSON_BOOL;
    value->number = *parser->at == 't';
    return json_take(parser, "true") || json_take(parser, "false") ||
           json_read_number(parser, value);
}

const struct json_value *json_parse(struct arena *arena, const char *text, const char **error) {
    struct json_parser parser = {arena, text, "the end of the text"};
    struct json_value *value = ARENA_NEW(arena, struct json_value, 1);
    bool is_read = json_read_value(&parser, value, 0);
    if (is_read)
        json_skip_blanks(&parser);
    if (is_read && !*parser.at)
        return value;
    size_t line = 1;
    for (const char *at = text; at < parser.at; at++)
        line += *at == '\n';
    *error = arena_printf(arena, "line %zu: expected %s%s", line, parser.expected,
                          *parser.at ? "" : ", but the text ends");
    return NULL;
}

const struct json_value *json_member(const struct json_value *object, const char *key) {
    for (size_t i = object ? object->count : 0; i > 0; i--)
        if (string_equal(object->items[i - 1].key, key))
            return &object->items[i - 1];
    return NULL;
}
