#include "names/spelling.h"

#include "names/tokens.h"

enum {
    MAX_NESTING = 128
};

struct speller {
    struct arena *arena;
    const char *const *next, *const *end;
    struct dialect dialect;
    int depth;
};

static const char *spell_type(struct speller *speller, bool parameter);

static const char *peek(const struct speller *speller) {
    return speller->next < speller->end ? *speller->next : "";
}

static bool accept_token(struct speller *speller, const char *token) {
    bool found = string_equal(peek(speller), token);
    speller->next += found;
    return found;
}

static void put(struct text *out, const char *token) {
    if (out->length && token_character(out->bytes[out->length - 1]) && token_character(*token))
        text_add(out, " ");
    text_add(out, token);
}

static const char *expand_typedef(const struct speller *speller, const char *name) {
    static const struct {
        const char *names, *wide, *narrow;
    } integers[] = {
        {"int8_t", "signed char", "signed char"},
        {"uint8_t", "unsigned char", "unsigned char"},
        {"int16_t", "short", "short"},
        {"uint16_t", "unsigned short", "unsigned short"},
        {"int32_t", "int", "int"},
        {"uint32_t", "unsigned int", "unsigned int"},
        {"int64_t", "long", "long long"},
        {"uint64_t", "unsigned long", "unsigned long long"},
        {"size_t uintptr_t", "unsigned long", "unsigned int"},
        {"ssize_t ptrdiff_t intptr_t", "long", "int"},
    };
    bool in_std = string_starts(name, "std::");
    const char *bare = in_std ? name + 5 : name;
    if (in_std && string_among(bare, "string string_view istream ostream iostream"))
        return arena_printf(speller->arena, "std::basic_%s<char>", bare);
    if (in_std && string_among(bare, "wstring wstring_view"))
        return arena_printf(speller->arena, "std::basic_%s<wchar_t>", bare + 1);
    for (size_t i = 0; speller->dialect.typed && i < COUNT_OF(integers); i++)
        if (string_among(bare, integers[i].names))
            return speller->dialect.wide ? integers[i].wide : integers[i].narrow;
    return name;
}

static bool is_default_argument(struct arena *arena, const char *argument, const char *first) {
    static const char *const defaults[] = {"char_traits", "less", "hash", "equal_to",
                                           "default_delete"};
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (string_equal(argument, arena_printf(arena, "std::%s<%s>", defaults[i], first)))
            return true;
    return string_starts(argument, "std::allocator<");
}

static bool has_default_arguments(const char *name) {
    return string_starts(name, "std::basic_") ||
           (string_starts(name, "std::") &&
            string_among(name + 5, "vector list forward_list deque set multiset map multimap "
                                   "unordered_set unordered_map unique_ptr"));
}

// Spells the bracketed list that starts at the next token. `out` holds what it belongs to.
static void spell_list(struct speller *speller, struct text *out) {
    const char *opener = *speller->next++;
    if (speller->depth >= MAX_NESTING) {
        for (put(out, opener); speller->next < speller->end; speller->next++)
            put(out, *speller->next);
        return;
    }
    struct strings items = {0};
    speller->depth++;
    do
        strings_add(speller->arena, &items, spell_type(speller, *opener == '('));
    while (accept_token(speller, ","));
    speller->depth--;
    if (*opener == '(' && items.count == 1 && string_equal(items.items[0], "void"))
        items.count = 0;
    while (*opener == '<' && items.count > 1 && has_default_arguments(text_string(out)) &&
           is_default_argument(speller->arena, items.items[items.count - 1], items.items[0]))
        items.count--;
    text_add(out, opener);
    text_add(out, strings_join(speller->arena, &items, ","));
    if (speller->next < speller->end)
        text_add(out, *speller->next++);
}

static const char *spell_qualified_name(struct speller *speller) {
    struct text name = {.arena = speller->arena};
    accept_token(speller, "::");
    while (token_is_word(peek(speller))) {
        if (accept_token(speller, "__cxx11") && accept_token(speller, "::"))
            continue;
        if (speller->next < speller->end)
            text_add(&name, *speller->next++);
        const char *expanded = expand_typedef(speller, text_string(&name));
        if (expanded != text_string(&name)) {
            text_truncate(&name, 0);
            text_add(&name, expanded);
        }
        if (string_equal(peek(speller), "<"))
            spell_list(speller, &name);
        if (!accept_token(speller, "::"))
            break;
        text_add(&name, "::");
    }
    return text_string(&name);
}

// The words before a declarator, which C++ takes in any order.
struct specifiers {
    const char *base;
    int longs;
    bool is_short, is_signed, is_unsigned, is_const, is_volatile;
};

static bool has_modifier(const struct specifiers *s) {
    return s->longs || s->is_short || s->is_signed || s->is_unsigned;
}

static bool read_specifier(struct speller *speller, struct specifiers *s) {
    const char *token = peek(speller);
    bool *flag = string_equal(token, "const")      ? &s->is_const
                 : string_equal(token, "volatile") ? &s->is_volatile
                 : string_equal(token, "unsigned") ? &s->is_unsigned
                 : string_equal(token, "signed")   ? &s->is_signed
                 : string_equal(token, "short")    ? &s->is_short
                                                   : NULL;
    if (flag) {
        *flag = true;
    } else if (string_equal(token, "long")) {
        s->longs++;
    } else if (!s->base && string_among(token, "int char double __int128")) {
        s->base = token;
    } else if (!string_among(token, "struct class enum union typename")) {
        if (s->base || has_modifier(s) || !(token_is_word(token) || string_equal(token, "::")))
            return false;
        s->base = spell_qualified_name(speller);
        return true;
    }
    speller->next++;
    return true;
}

static void put_base_type(struct text *out, const struct specifiers *s) {
    const char *base = s->base ? s->base : has_modifier(s) ? "int" : "";
    put(out, s->is_unsigned ? "unsigned" : "");
    put(out, s->is_signed && string_equal(base, "char") ? "signed" : "");
    put(out, s->is_short ? "short" : s->longs > 1 ? "long long" : s->longs ? "long" : "");
    put(out, (s->is_short || s->longs) && string_equal(base, "int") ? "" : base);
}

static bool at_end_of_item(const struct speller *speller) {
    const char *token = peek(speller);
    return !*token || (speller->depth && (*token == ',' || token_nesting(token) < 0));
}

static const char *spell_declarator(struct speller *speller, bool typed_parameter) {
    struct text out = {.arena = speller->arena}, default_value = out, *into = &out;
    for (const char *previous = ""; !at_end_of_item(speller);) {
        const char *token = peek(speller);
        if (typed_parameter && string_equal(token, "="))
            into = &default_value;
        if (token_nesting(token) > 0) {
            spell_list(speller, into);
            continue;
        }
        speller->next++;
        bool is_name = typed_parameter && token_is_word(token) && !string_equal(previous, "::") &&
                       !string_equal(peek(speller), "::") &&
                       !string_among(token, "const volatile noexcept restrict _Complex __vector");
        put(into, is_name ? "" : token);
        previous = token;
    }
    if (typed_parameter && string_ends(text_string(&out), "*const"))
        text_truncate(&out, out.length - strlen("const"));
    return text_string(&out);
}

static const char *spell_type(struct speller *speller, bool parameter) {
    struct specifiers specifiers = {0};
    while (read_specifier(speller, &specifiers))
        continue;
    const char *declarator = spell_declarator(speller, parameter && speller->dialect.typed);
    struct text out = {.arena = speller->arena};
    put_base_type(&out, &specifiers);
    // A parameter's own const is no part of the function's type.
    if (!parameter || *declarator) {
        put(&out, specifiers.is_const ? "const" : "");
        put(&out, specifiers.is_volatile ? "volatile" : "");
    }
    put(&out, parameter && string_equal(declarator, "[]") ? "*" : declarator);
    return text_string(&out);
}

const char *spelling_of(struct arena *arena, const char *const *tokens, size_t count,
                        struct dialect dialect) {
    if (!count)
        return "";
    struct speller speller = {arena, tokens, tokens + count, dialect, 0};
    return spell_type(&speller, false);
}
