#include "render/contrast.h"

#include "names/tokens.h"

enum {
    LABEL_WIDTH = 9,
    LINE_WIDTH = 100,
    QUOTED_WIDTH = 36
};

struct overlap {
    size_t head, tail; // bytes that both names start and end with
};

// Keeps the two string ABIs apart.
static const char *shorten(struct arena *arena, const char *name) {
    name = string_replace(
        arena, name, "basic_string<char, std::char_traits<char>, std::allocator<char> >", "string");
    return string_replace(arena, name, "string >", "string>");
}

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

static void write_marked(struct arena *arena, const struct terminal *terminal, const char *label,
                         const char *name, struct overlap overlap, enum style style) {
    size_t length = strlen(name) - overlap.head - overlap.tail;
    terminal_printf(terminal, STYLE_PLAIN, "  %-*s%.*s", LABEL_WIDTH, label, (int)overlap.head,
                    name);
    terminal_write(terminal, style, arena_copy(arena, name + overlap.head, length));
    terminal_printf(terminal, STYLE_PLAIN, "%s\n", name + overlap.head + length);
}

static const char *quote_part(struct arena *arena, const char *name, struct overlap overlap) {
    size_t length = strlen(name) - overlap.head - overlap.tail;
    if (!length)
        return "nothing";
    return arena_printf(arena, "'%.*s%s'", length < QUOTED_WIDTH ? (int)length : QUOTED_WIDTH,
                        name + overlap.head, length > QUOTED_WIDTH ? "..." : "");
}

// Under a line that wraps, a pointer would point at the wrong place.
static void write_pointer(struct arena *arena, const struct terminal *terminal, const char *first,
                          const char *second, struct overlap overlap) {
    size_t length = strlen(second) - overlap.head - overlap.tail;
    if (strlen(second) + LABEL_WIDTH + 2 > LINE_WIDTH) {
        terminal_printf(terminal, STYLE_PLAIN, "  %-*s%s against %s\n", LABEL_WIDTH, "differs",
                        quote_part(arena, first, overlap), quote_part(arena, second, overlap));
        return;
    }
    char *marks = memset(arena_array(arena, length + 2, 1), '^', length ? length : 1);
    terminal_printf(terminal, STYLE_PLAIN, "  %*s%s\n", LABEL_WIDTH + (int)overlap.head, "", marks);
}

void contrast_write(const struct terminal *terminal, const char *first_label, const char *first,
                    const char *second_label, const char *second) {
    struct arena arena = {0};
    first = shorten(&arena, first);
    second = second ? shorten(&arena, second) : NULL;
    struct overlap overlap = overlap_of(first, second ? second : first);
    write_marked(&arena, terminal, first_label, first, overlap, STYLE_RED);
    if (second)
        write_marked(&arena, terminal, second_label, second, overlap, STYLE_GREEN);
    if (second && !terminal->colour && !string_equal(first, second))
        write_pointer(&arena, terminal, first, second, overlap);
    arena_release(&arena);
}
