#include "names/tokens.h"

#include <ctype.h>

static const char anonymous_namespace[] = "(anonymous namespace)";

bool token_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80);
}

bool token_is_word(const char *token) {
    return token_character(token[0]) || (token[0] && strchr("~(", token[0]) && token[1]);
}

bool token_is_operator(const char *token) {
    return string_starts(token, "operator") && token[8] && !token_character(token[8]);
}

int token_nesting(const char *token) {
    if (!token[0] || token[1])
        return 0;
    return strchr("(<[{", token[0]) ? 1 : strchr(")>]}", token[0]) ? -1 : 0;
}

size_t token_word_length(const char *at) {
    size_t length = 0;
    while (token_character(at[length]))
        length++;
    return length;
}

static const char *skip_blanks(const char *at) {
    return at + strspn(at, " \t");
}

// Reads what follows the word "operator": a symbol, "new[]", or the type of a conversion.
static const char *read_operator(const char *at, struct text *name) {
    static const char *const symbols[] = {"<=>", "<<=", ">>=", "->*", "<<", ">>",
                                          "->",  "++",  "--",  "&&",  "||", "\"\""};
    at = skip_blanks(at);
    if ((*at == '(' && *skip_blanks(at + 1) == ')') ||
        (*at == '[' && *skip_blanks(at + 1) == ']')) {
        text_add(name, *at == '(' ? "()" : "[]");
        return skip_blanks(at + 1) + 1;
    }
    if (token_character(*at) || *at == '"') {
        text_add(name, " ");
        for (; *at && *at != '('; at++)
            text_append(name, at, *at != ' ');
        return at;
    }
    size_t length = !*at ? 0 : at[1] == '=' ? 2 : 1;
    for (size_t i = COUNT_OF(symbols); i-- > 0;)
        if (string_starts(at, symbols[i]))
            length = strlen(symbols[i]);
    text_append(name, at, length);
    return at + length;
}

static size_t token_length(const char *at) {
    if (string_starts(at, anonymous_namespace))
        return sizeof anonymous_namespace - 1;
    if (string_starts(at, "..."))
        return 3;
    if (string_starts(at, "::") || string_starts(at, "&&"))
        return 2;
    return token_character(*at) || *at == '~' ? 1 + token_word_length(at + 1) : 1;
}

// Template arguments can hold expressions, such as (N)<(16), whose signs are no brackets.
// `open` holds the brackets that are open so far.
static bool is_comparison(const struct strings *tokens, const struct strings *open,
                          const char *at) {
    const char *previous = tokens->count ? tokens->items[tokens->count - 1] : "";
    if (!open->count)
        return false;
    if (*at == '<')
        return string_among(previous, ") <?");
    return *at == '>' &&
           (*open->items[open->count - 1] != '<' || (*previous == ')' && at[1] == '='));
}

struct strings tokens_split(struct arena *arena, const char *declaration) {
    struct strings tokens = {0}, open = {0};
    for (const char *at = skip_blanks(declaration); *at; at = skip_blanks(at)) {
        if (string_starts(at, "[abi:") && at[5 + token_word_length(at + 5)] == ']') {
            at += 6 + token_word_length(at + 5);
            continue;
        }
        size_t length = token_length(at);
        const char *token = arena_copy(arena, at, length);
        if (is_comparison(&tokens, &open, at))
            token = *at == '<' ? "<?" : ">?";
        if (token_nesting(token) > 0)
            strings_add(arena, &open, token);
        open.count -= open.count && token_nesting(token) < 0;
        at += length;
        if (string_equal(token, "operator")) {
            struct text name = {.arena = arena};
            text_add(&name, token);
            at = read_operator(at, &name);
            token = text_string(&name);
        }
        strings_add(arena, &tokens, token);
    }
    return tokens;
}
