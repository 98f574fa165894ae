// Strings: a builder, lists of them, and small questions about them.
#ifndef COMMON_TEXT_H
#define COMMON_TEXT_H

#include "common/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Starts as {.arena = ...}. Its bytes belong to the arena.
struct text {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_truncate(struct text *text, size_t length);
// Never NULL. Valid until the text is next changed.
const char *text_string(const struct text *text);

struct strings {
    LIST_OF(const char *);
};

// A view of an array, which must not be added to.
#define STRINGS_OF(array) ((struct strings){.items = (array), .count = COUNT_OF(array)})

void strings_add(struct arena *arena, struct strings *list, const char *string);
void strings_add_all(struct arena *arena, struct strings *list, const struct strings *more);
bool strings_contain(const struct strings *list, const char *string);
// Adds the string unless the list holds it.
void strings_add_once(struct arena *arena, struct strings *list, const char *string);
// Cuts at each of the separators. Empty pieces are kept.
struct strings strings_split(struct arena *arena, const char *string, const char *separators);
// The same, without the empty pieces.
struct strings strings_words(struct arena *arena, const char *string, const char *separators);
const char *strings_join(struct arena *arena, const struct strings *list, const char *separator);
void strings_sort(struct strings *list);

// Either may be NULL, which equals nothing.
static inline bool string_equal(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

static inline bool string_starts(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char *string, const char *suffix);
// Whether `word` is one of the space-separated `words`.
bool string_among(const char *word, const char *words);
char *string_trim(struct arena *arena, const char *string);
// Of ASCII letters only.
char *string_upper(struct arena *arena, const char *string);
char *string_lower(struct arena *arena, const char *string);
const char *string_replace(struct arena *arena, const char *string, const char *old,
                           const char *replacement);
// FNV-1a. SARIF fingerprints are made with it, so it must not change.
static inline uint64_t string_hash(const char *string) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *string; string++)
        hash = (hash ^ (unsigned char)*string) * 0x100000001b3;
    return hash;
}

// "s" unless the count is 1.
const char *string_plural(size_t count);

#endif
