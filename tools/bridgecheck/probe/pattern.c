#include "probe/pattern.h"

#include "common/map.h"

#include <regex.h>

enum {
    PATTERN_GROUPS = 6
};

// Compiling costs far more than matching, and most patterns are tried on every symbol or line.
static const regex_t *compiled_pattern(const char *pattern) {
    static struct arena arena;
    static struct map known;
    regex_t *regex = map_get(&known, pattern);
    if (regex)
        return regex;
    regex = ARENA_NEW(&arena, regex_t, 1);
    if (regcomp(regex, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        arena_exhausted();
    return map_add(&arena, &known, arena_string(&arena, pattern), regex);
}

static bool find_match(const char *text, const char *at, const char *pattern, regmatch_t *groups) {
    int flags = at > text && at[-1] != '\n' ? REG_NOTBOL : 0;
    return regexec(compiled_pattern(pattern), at, PATTERN_GROUPS, groups, flags) == 0;
}

static const char *text_of_group(struct arena *arena, const char *text, regmatch_t group) {
    return group.rm_so < 0
               ? ""
               : arena_copy(arena, text + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
}

bool pattern_matches(const char *text, const char *pattern) {
    return regexec(compiled_pattern(pattern), text, 0, NULL, 0) == 0;
}

const char *pattern_group(struct arena *arena, const char *text, const char *pattern,
                          size_t group) {
    regmatch_t groups[PATTERN_GROUPS];
    return find_match(text, text, pattern, groups) ? text_of_group(arena, text, groups[group])
                                                   : NULL;
}

struct strings pattern_groups(struct arena *arena, const char *text, const char *pattern,
                              size_t group) {
    struct strings found = {0};
    regmatch_t groups[PATTERN_GROUPS];
    for (const char *at = text; find_match(text, at, pattern, groups); at += groups[0].rm_eo)
        strings_add(arena, &found, text_of_group(arena, at, groups[group]));
    return found;
}

const char *pattern_replace(struct arena *arena, const char *text, const char *pattern,
                            const char *replacement) {
    struct text out = {.arena = arena};
    regmatch_t groups[PATTERN_GROUPS];
    const char *at = text;
    for (; find_match(text, at, pattern, groups); at += groups[0].rm_eo) {
        text_append(&out, at, (size_t)groups[0].rm_so);
        text_add(&out, replacement);
    }
    text_add(&out, at);
    return text_string(&out);
}
