#include "render/contrast.h"

#include "names/tokens.h"
#include "render/shorten.h"

enum {
    LABEL_WIDTH = 9,
    NAME_WIDTH = 100 - 2 - LABEL_WIDTH,
    QUOTED_WIDTH = 36,
    // What is left of a name's parts when it must be cut to fit.
    LEAST_HEAD = 48,
    HEAD_END = 12,
    LEAST_TAIL = 8
};

struct overlap {
    size_t head, tail; // bytes that both names start and end with
};

// Whole words are marked, so the overlap never ends inside one.
static struct overlap overlap_of(const char *a, const char *b) {
    size_t a_length = strlen(a), b_length = strlen(b), head = 0, tail = 0;
    while (a[head] && a[head] == b[head])
        head++;
    while (head && token_character(a[head - 1]) &&
           (token_character(a[head]) || token_character(b[head])))
        head--;
    while (head + tail < a_length && head + tail < b_length &&
           a[a_length - 1 - tail] == b[b_length - 1 - tail])
        tail++;
    while (tail && token_character(a[a_length - tail]) &&
           ((a_length - tail > head && token_character(a[a_length - tail - 1])) ||
            (b_length - tail > head && token_character(b[b_length - tail - 1]))))
        tail--;
    return (struct overlap){head, tail};
}

// Cuts the text down to `width`, and keeps its last `ending` bytes.
static const char *elide(struct arena *arena, const char *text, size_t length, size_t width,
                         size_t ending) {
    static const char dots[] = "...";
    if (length <= width)
        return arena_copy(arena, text, length);
    return arena_printf(arena, "%.*s%s%.*s", (int)(width - ending - strlen(dots)), text, dots,
                        (int)ending, text + length - ending);
}

// What is left of `width` beside `others`, but no less than `least` and no more than `most`.
static size_t share(size_t width, size_t others, size_t least, size_t most) {
    size_t left = others + least < width ? width - others : least;
    return left < most ? left : most;
}

struct parts {
    const char *head, *middle, *tail;
};

// The common tail gives way first, then the common head, and last the part that differs.
static struct parts fit_parts(struct arena *arena, const char *name, struct overlap overlap,
                              size_t longest, size_t width) {
    size_t middle = longest - overlap.head - overlap.tail;
    size_t tail = share(width, overlap.head + middle, LEAST_TAIL, overlap.tail);
    size_t head = share(width, middle + tail, LEAST_HEAD, overlap.head);
    size_t length = strlen(name) - overlap.head - overlap.tail;
    return (struct parts){elide(arena, name, overlap.head, head, HEAD_END),
                          elide(arena, name + overlap.head, length, width - head - tail, 0),
                          elide(arena, name + overlap.head + length, overlap.tail, tail, 0)};
}

static void write_parts(const struct terminal *terminal, const char *label, struct parts parts,
                        enum style style) {
    terminal_printf(terminal, STYLE_PLAIN, "  %-*s%s", LABEL_WIDTH, label, parts.head);
    terminal_write(terminal, style, parts.middle);
    terminal_printf(terminal, STYLE_PLAIN, "%s\n", parts.tail);
}

static const char *quote_part(struct arena *arena, const char *name, struct overlap overlap) {
    size_t length = strlen(name) - overlap.head - overlap.tail;
    if (!length)
        return "nothing";
    return arena_printf(arena, "'%s'", elide(arena, name + overlap.head, length, QUOTED_WIDTH, 0));
}

// Nothing is dropped that the two names differ in, as the string ABI's namespace may be.
static void shorten_pair(struct arena *arena, const char **first, const char **second) {
    static const char new_abi[] = "std::__cxx11::";
    const char *a = shorten_name(arena, *first), *b = shorten_name(arena, *second);
    if (!strstr(a, new_abi) == !strstr(b, new_abi)) {
        a = string_replace(arena, a, new_abi, "std::");
        b = string_replace(arena, b, new_abi, "std::");
    }
    if (!string_equal(a, b) || string_equal(*first, *second)) {
        *first = a;
        *second = b;
    }
}

void contrast_write(const struct terminal *terminal, struct labelled first, struct labelled second,
                    bool whole) {
    struct arena arena = {0};
    const char *a = first.name, *b = second.name ? second.name : a;
    shorten_pair(&arena, &a, &b);
    struct overlap overlap = overlap_of(a, b);
    size_t longest = strlen(a) > strlen(b) ? strlen(a) : strlen(b);
    size_t width = whole ? longest : NAME_WIDTH;
    write_parts(terminal, first.label, fit_parts(&arena, a, overlap, longest, width), STYLE_RED);
    struct parts parts = fit_parts(&arena, b, overlap, longest, width);
    if (second.name)
        write_parts(terminal, second.label, parts, STYLE_GREEN);
    if (longest > NAME_WIDTH && !string_equal(a, b)) {
        terminal_printf(terminal, STYLE_PLAIN, "  %-*s%s against %s\n", LABEL_WIDTH, "differs",
                        quote_part(&arena, a, overlap), quote_part(&arena, b, overlap));
    } else if (!terminal->colour && !string_equal(a, b)) {
        size_t length = *parts.middle ? strlen(parts.middle) : 1;
        terminal_printf(terminal, STYLE_PLAIN, "  %*s%s\n", LABEL_WIDTH + (int)strlen(parts.head),
                        "", (char *)memset(arena_array(&arena, length + 1, 1), '^', length));
    }
    arena_release(&arena);
}
