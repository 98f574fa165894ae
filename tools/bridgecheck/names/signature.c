#include "names/signature.h"

#include "names/demangle.h"
#include "names/tokens.h"

// Positions in the tokens: [return type] name [template arguments] [parameters and qualifiers].
struct outline {
    size_t name, base, arguments, parameters, end;
    size_t lead; // the words of "vtable for" and its like, which take the place of a return type
    bool special, balanced;
};

static bool is_qualifier(const char *token) {
    return string_among(token, "const volatile & && noexcept");
}

static size_t find_parameters(const struct strings *tokens, size_t end) {
    size_t at = end;
    while (at && is_qualifier(tokens->items[at - 1]))
        at--;
    if (!at || !string_equal(tokens->items[at - 1], ")"))
        return end;
    for (int depth = 0; at-- > 0;) {
        depth += string_equal(tokens->items[at], ")") - string_equal(tokens->items[at], "(");
        if (!depth)
            return at;
    }
    return end;
}

static size_t length_of_lead(const struct strings *tokens, size_t end) {
    for (size_t i = 0; i + 1 < end; i++) {
        const char *token = tokens->items[i];
        if (i && string_among(token, "for to") && !string_equal(tokens->items[i + 1], "<"))
            return i + 1;
        if (!token_is_word(token) && !string_among(token, "- #"))
            break;
    }
    return 0;
}

static void find_name(const struct strings *tokens, struct outline *outline) {
    int depth = 0;
    outline->arguments = outline->parameters;
    for (size_t i = 0; i < outline->parameters; i++) {
        const char *token = tokens->items[i];
        if (!depth && token_is_word(token) && !is_qualifier(token)) {
            if (!i || !string_equal(tokens->items[i - 1], "::"))
                outline->name = i;
            outline->base = i;
            outline->arguments = outline->parameters;
        }
        if (!depth && string_equal(token, "<") && i == outline->base + 1)
            outline->arguments = i;
        outline->special |= !depth && string_equal(token, "(") && i &&
                            !string_equal(tokens->items[i - 1], "decltype");
        depth += token_nesting(token);
    }
    outline->lead = length_of_lead(tokens, outline->parameters);
    outline->special |= outline->lead > 0;
    if (outline->special)
        outline->name = outline->lead;
}

static struct outline outline_of(const struct strings *tokens) {
    struct outline outline = {.end = tokens->count};
    while (outline.end && string_among(tokens->items[outline.end - 1], "; noexcept"))
        outline.end--;
    int depth = 0;
    for (size_t i = 0; i < outline.end && depth >= 0; i++)
        depth += token_nesting(tokens->items[i]);
    outline.balanced = depth == 0;
    outline.parameters = find_parameters(tokens, outline.end);
    find_name(tokens, &outline);
    return outline;
}

static const char *flaw_of(const struct strings *tokens, const struct outline *outline) {
    if (!outline->balanced)
        return "its brackets do not match";
    if (!outline->parameters || !token_is_word(tokens->items[outline->base]))
        return "it has no name";
    if (outline->special)
        return NULL;
    if (outline->name && outline->parameters == outline->end)
        return "it holds more than one name";
    if (outline->base + 1 != outline->arguments)
        return "its name is followed by stray characters";
    return NULL;
}

struct signature signature_parse(struct arena *arena, const char *text, struct dialect dialect) {
    struct arena scratch = {0};
    struct strings tokens = tokens_split(&scratch, text);
    struct outline at = outline_of(&tokens);
    struct signature signature = {
        .name = "",
        .plain_name = "",
        .base = "",
        .new_string_abi = strstr(text, "__cxx11") || strstr(text, "[abi:cxx11]"),
        .special = at.special,
        .flaw = flaw_of(&tokens, &at),
    };
    if (at.parameters) {
        const char *const *name = tokens.items + at.name;
        const char *lead = strings_join(&scratch, &(struct strings){tokens.items, at.lead, 0}, " ");
        signature.plain_name = signature.name =
            arena_printf(arena, "%s%s%s", lead, at.lead ? " " : "",
                         spelling_of(&scratch, name, at.parameters - at.name, dialect));
        if (at.arguments < at.parameters && !at.special)
            signature.plain_name =
                arena_string(arena, spelling_of(&scratch, name, at.arguments - at.name, dialect));
        signature.base = arena_string(arena, tokens.items[at.base]);
    }
    if (at.parameters < at.end)
        signature.parameters =
            arena_string(arena, spelling_of(&scratch, tokens.items + at.parameters,
                                            at.end - at.parameters, dialect));
    arena_release(&scratch);
    return signature;
}

struct signature signature_of_symbol(struct arena *arena, const char *name) {
    struct arena scratch = {0};
    const char *readable = demangle(&scratch, name);
    struct signature signature = {.name = name, .plain_name = name, .base = name};
    if (readable != name)
        signature = signature_parse(arena, readable, (struct dialect){0});
    arena_release(&scratch);
    return signature;
}

bool signature_accepts(const struct signature *wanted, const struct signature *offered) {
    return (string_equal(wanted->name, offered->name) ||
            string_equal(wanted->name, offered->plain_name)) &&
           (!wanted->parameters || string_equal(wanted->parameters, offered->parameters)) &&
           (!wanted->new_string_abi || offered->new_string_abi);
}
