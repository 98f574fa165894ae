#include "plan/core/candidate_line.h"

#include "common/path.h"

enum {
    COLUMN_SOURCE,
    COLUMN_RETURNS,
    COLUMN_FUNCTION,
    COLUMN_NOTE,
    COLUMN_COUNT
};

bool is_identifier(const char *word) {
    return *word && !word[strspn(word, IDENTIFIER_CHARACTERS)] && !strchr("0123456789", *word);
}

// Steps over one character, word or C++ operator name, whose signs are not punctuation.
static const char *next_token(const char *at) {
    size_t length = strspn(at, IDENTIFIER_CHARACTERS);
    if (length != strlen("operator") || !string_starts(at, "operator"))
        return at + (length ? length : 1);
    at += length + strspn(at + length, " ");
    return string_starts(at, "()") ? at + 2 : at + strspn(at, "+-*/%^&|~!=<>,[]");
}

static struct strings split_columns(struct arena *arena, const char *line) {
    struct strings columns = {0};
    for (const char *at = line;; line = ++at) {
        while (*at && *at != '|')
            at = next_token(at);
        strings_add(arena, &columns,
                    string_trim(arena, arena_copy(arena, line, (size_t)(at - line))));
        if (!*at)
            return columns;
    }
}

// The first parenthesis that is not in a template's arguments, or the end.
static const char *parameters_start(const char *at) {
    for (int depth = 0; *at && (*at != '(' || depth > 0); at = next_token(at))
        depth += (*at == '<') - (*at == '>');
    return at;
}

// CMake would split a list at a semicolon, and stop splitting after a lone bracket.
static bool fits_a_list(const char *text) {
    int depth = 0;
    for (; *text && *text != ';' && depth >= 0; text++)
        depth += (*text == '[') - (*text == ']');
    return !*text && depth == 0;
}

static const char *parse_note(struct arena *arena, const char *note,
                              struct table_candidate *candidate) {
    struct strings words = strings_words(arena, note, " ");
    candidate->partial = string_equal(note, "partial");
    if (candidate->partial || words.count == 0)
        return NULL;
    if (words.count < 2 || !string_equal(words.items[0], "unproven"))
        return "the note must be `partial` or `unproven NAME...`";
    for (size_t i = 1; i < words.count; i++) {
        if (!is_identifier(words.items[i]) || strings_contain(&candidate->readings, words.items[i]))
            return "each reading needs a plain name of its own";
        strings_add(arena, &candidate->readings, words.items[i]);
    }
    return NULL;
}

const char *candidate_line_parse(struct arena *arena, const char *line,
                                 struct table_candidate *candidate) {
    static const char expected[] = "expected `source | return type | function(parameters)`";
    struct strings columns = split_columns(arena, line);
    const char *source = columns.items[COLUMN_SOURCE];
    const char *extension = strrchr(path_name(source), '.');
    if (!fits_a_list(line))
        return "a candidate may hold no semicolon and no lone bracket";
    if (!extension || !is_identifier(string_replace(arena, extension + 1, "+", "p")))
        return "a candidate starts with its source file, extension and all";
    candidate->source = source;
    candidate->name = arena_copy(arena, source, (size_t)(extension - source));
    if (columns.count == 1)
        return NULL;
    if (columns.count <= COLUMN_FUNCTION || columns.count > COLUMN_COUNT)
        return expected;
    const char *prototype = columns.items[COLUMN_FUNCTION];
    candidate->returns = columns.items[COLUMN_RETURNS];
    candidate->parameters = parameters_start(prototype);
    candidate->function = string_trim(
        arena, arena_copy(arena, prototype, (size_t)(candidate->parameters - prototype)));
    if (!*candidate->returns || !*candidate->function)
        return expected;
    return parse_note(arena, columns.count > COLUMN_NOTE ? columns.items[COLUMN_NOTE] : "",
                      candidate);
}
