#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>

void text_append(struct text *text, const char *bytes, size_t length) {
    if (!text->bytes || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        char *larger = arena_array(text->arena, text->capacity, 1);
        if (text->bytes)
            memcpy(larger, text->bytes, text->length);
        text->bytes = larger;
    }
    if (length)
        memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(struct text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_printf(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add(text, arena_vprintf(text->arena, format, arguments));
    va_end(arguments);
}

void text_truncate(struct text *text, size_t length) {
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

const char *text_string(const struct text *text) {
    return text->bytes ? text->bytes : "";
}

void strings_add(struct arena *arena, struct strings *list, const char *string) {
    LIST_PUSH(arena, list, string);
}

void strings_add_all(struct arena *arena, struct strings *list, const struct strings *more) {
    for (size_t i = 0; i < more->count; i++)
        strings_add(arena, list, more->items[i]);
}

bool strings_contain(const struct strings *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (string_equal(list->items[i], string))
            return true;
    return false;
}

void strings_add_once(struct arena *arena, struct strings *list, const char *string) {
    if (!strings_contain(list, string))
        strings_add(arena, list, string);
}

struct strings strings_split(struct arena *arena, const char *string, const char *separators) {
    struct strings pieces = {0};
    for (;;) {
        size_t length = strcspn(string, separators);
        strings_add(arena, &pieces, arena_copy(arena, string, length));
        if (!string[length])
            return pieces;
        string += length + 1;
    }
}

struct strings strings_words(struct arena *arena, const char *string, const char *separators) {
    struct strings pieces = strings_split(arena, string, separators), words = {0};
    for (size_t i = 0; i < pieces.count; i++)
        if (*pieces.items[i])
            strings_add(arena, &words, pieces.items[i]);
    return words;
}

const char *strings_join(struct arena *arena, const struct strings *list, const char *separator) {
    struct text joined = {.arena = arena};
    for (size_t i = 0; i < list->count; i++) {
        text_add(&joined, i ? separator : "");
        text_add(&joined, list->items[i]);
    }
    return text_string(&joined);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *list) {
    if (list->count)
        qsort((void *)list->items, list->count, sizeof *list->items, compare_strings);
}

bool string_ends(const char *string, const char *suffix) {
    size_t length = strlen(string), wanted = strlen(suffix);
    return length >= wanted && strcmp(string + length - wanted, suffix) == 0;
}

bool string_among(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

char *string_trim(struct arena *arena, const char *string) {
    static const char blanks[] = " \t\r\n\v\f";
    string += strspn(string, blanks);
    size_t length = strlen(string);
    while (length && strchr(blanks, string[length - 1]))
        length--;
    return arena_copy(arena, string, length);
}

static char *change_case(char *string, int (*change)(int)) {
    for (char *at = string; *at; at++)
        *at = (char)change((unsigned char)*at);
    return string;
}

char *string_upper(struct arena *arena, const char *string) {
    return change_case(arena_string(arena, string), toupper);
}

char *string_lower(struct arena *arena, const char *string) {
    return change_case(arena_string(arena, string), tolower);
}

const char *string_replace(struct arena *arena, const char *string, const char *old,
                           const char *replacement) {
    const char *found = strstr(string, old);
    if (!found)
        return string;
    struct text result = {.arena = arena};
    for (; found; found = strstr(string, old)) {
        text_append(&result, string, (size_t)(found - string));
        text_add(&result, replacement);
        string = found + strlen(old);
    }
    text_add(&result, string);
    return text_string(&result);
}

const char *string_plural(size_t count) {
    return count == 1 ? "" : "s";
}
