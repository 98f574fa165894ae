#include "names/inline_namespace.h"

#include "names/tokens.h"

#include <ctype.h>

enum {
    DEEPEST_RELEASE = 3 // as in cv::dnn::dnn4_v20211220
};

// What stands before the release's number: "lts_" in lts_2020_02_25.
static struct key release_stem(struct key name) {
    size_t length = name.length;
    while (length && (isdigit(name.text[length - 1] & 0xff) || name.text[length - 1] == '_'))
        length--;
    while (length < name.length && name.text[length] == '_')
        length++;
    return (struct key){name.text, length};
}

static bool stem_ends(struct key stem, const char *ending) {
    size_t length = strlen(ending);
    return stem.length >= length && memcmp(stem.text + stem.length - length, ending, length) == 0;
}

static bool carries_release(struct key name, bool outermost) {
    struct key stem = release_stem(name);
    if (stem.length == name.length)
        return false;
    if (outermost)
        return stem.length > 2 && (stem_ends(stem, "_") || stem_ends(stem, "_v"));
    return (stem.length == 1 && tolower(*stem.text & 0xff) == 'v') || stem_ends(stem, "_v") ||
           stem_ends(stem, "lts_") || stem_ends(stem, "abi") || stem_ends(stem, "abi_");
}

const char *inline_namespace_erase(struct arena *arena, const char *text) {
    struct text erased = {.arena = arena};
    for (const char *at = text; *at;) {
        struct key word = {at, token_word_length(at)};
        bool outermost = at == text || at[-1] != ':';
        size_t step = word.length ? word.length : 1;
        if (!string_starts(at + word.length, "::") || !carries_release(word, outermost))
            text_append(&erased, at, step);
        else if (outermost)
            text_append(&erased, at, release_stem(word).length);
        else
            step += strlen("::");
        at += step;
    }
    return text_string(&erased);
}

struct release_scope inline_namespace_of(const char *mangled) {
    const char *start = mangled + strspn(mangled, "_ZTVISGNKRO"), *at = start;
    bool nested = string_starts(mangled, "_Z") && memchr(mangled, 'N', (size_t)(start - mangled));
    for (int depth = 0; nested && depth < DEEPEST_RELEASE; depth++) {
        struct key outer = {start, (size_t)(at - start)}, inner = key_read_identifier(&at);
        if (*at != 'E' && carries_release(inner, depth == 0))
            return (struct release_scope){outer, inner};
    }
    return (struct release_scope){{"", 0}, {"", 0}};
}

bool inline_namespace_same_library(struct release_scope a, struct release_scope b) {
    return a.inner.length && b.inner.length && key_equal(a.outer, b.outer) &&
           key_equal(release_stem(a.inner), release_stem(b.inner));
}
