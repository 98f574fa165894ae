#include "names/version_script.h"

#include "names/tokens.h"

enum {
    MAX_EXTERN_DEPTH = 16
};

struct script {
    struct arena *arena;
    struct manifest *manifest;
    const char *at;
    size_t line;
    const char *error;
    const char *node; // NULL in an anonymous node
    bool local;
    int depth; // of extern blocks
};

static void advance_to(struct script *script, const char *end) {
    for (; script->at < end; script->at++)
        script->line += *script->at == '\n';
}

static void skip_comments(struct script *script) {
    for (;;) {
        advance_to(script, script->at + strspn(script->at, " \t\n\v\f"));
        const char *close = string_starts(script->at, "/*") ? strstr(script->at + 2, "*/") : NULL;
        if (close)
            advance_to(script, close + 2);
        else if (*script->at == '#')
            script->at += strcspn(script->at, "\n");
        else
            return;
    }
}

static bool take_character(struct script *script, char c) {
    skip_comments(script);
    bool found = *script->at == c;
    script->at += found;
    return found;
}

static bool script_fail(struct script *script, const char *expected) {
    if (!script->error)
        script->error = arena_printf(script->arena, "this version script lacks %s", expected);
    return false;
}

// A name or a pattern. One colon ends it, as in "global:"; two belong to it.
static size_t pattern_length(const char *at) {
    size_t length = 0;
    for (;;) {
        if (string_starts(at + length, "::"))
            length += 2;
        else if (token_character(at[length]) || (at[length] && strchr("*?.[]-!^~\\", at[length])))
            length++;
        else
            return length;
    }
}

// NULL if neither a pattern nor a quoted name comes next.
static const char *take_name(struct script *script) {
    bool quoted = take_character(script, '"');
    size_t length = quoted ? strcspn(script->at, "\"\n") : pattern_length(script->at);
    if (!length || (quoted && script->at[length] != '"'))
        return NULL;
    const char *name = arena_copy(script->arena, script->at, length);
    script->at += length + quoted;
    return name;
}

static bool add_pattern(struct script *script, const char *name, bool cxx) {
    bool needs_scope = cxx && !strstr(name, "::") && !strchr(name, ' ') && strpbrk(name, "*?[(") &&
                       !string_equal(name, "*");
    const char *text = arena_printf(script->arena, "%s%s%s", script->local ? "!" : "",
                                    needs_scope ? "::" : "", name);
    script->error = manifest_add_entry(script->arena, script->manifest, text);
    if (script->error)
        return false;
    struct entry *entry =
        &script->manifest->entries.items[script->manifest->entries.count - 1].entry;
    entry->version = script->local ? NULL : script->node;
    entry->from_script = true;
    return true;
}

static bool end_statement(struct script *script) {
    return take_character(script, ';') || *script->at == '}' || script_fail(script, "a ';' here");
}

static bool parse_statement(struct script *script, bool cxx);

static bool parse_language_block(struct script *script) {
    const char *language = take_name(script);
    if (!language || !take_character(script, '{'))
        return script_fail(script, "a language and a '{' after extern");
    if (++script->depth > MAX_EXTERN_DEPTH)
        return script_fail(script, "the '}' of an earlier extern block");
    while (!take_character(script, '}'))
        if (!parse_statement(script, strcasecmp(language, "C++") == 0))
            return false;
    script->depth--;
    return end_statement(script);
}

static bool parse_statement(struct script *script, bool cxx) {
    const char *name = take_name(script);
    if (!name)
        return script_fail(script, "a name or a '}' here");
    if (string_among(name, "global local") && take_character(script, ':')) {
        script->local = string_equal(name, "local");
        return true;
    }
    skip_comments(script);
    if (string_equal(name, "extern") && *script->at == '"')
        return parse_language_block(script);
    return add_pattern(script, name, cxx) && end_statement(script);
}

static bool parse_node(struct script *script) {
    script->node = take_name(script);
    script->local = false;
    if (!take_character(script, '{'))
        return script_fail(script, "a '{' here");
    if (script->node &&
        (script->error = manifest_add_tier(script->arena, script->manifest, script->node)))
        return false;
    while (!take_character(script, '}'))
        if (!parse_statement(script, false))
            return false;
    while (take_name(script)) // the nodes that it builds on
        continue;
    return take_character(script, ';') || script_fail(script, "a ';' after the node");
}

bool version_script_detect(const char *text) {
    struct script script = {.at = text};
    skip_comments(&script);
    size_t length = pattern_length(script.at);
    if (memchr(script.at, ':', length))
        return false;
    script.at += length;
    return take_character(&script, '{');
}

struct manifest_error version_script_parse(struct arena *arena, const char *text,
                                           struct manifest *into) {
    struct script script = {.arena = arena, .manifest = into, .at = text, .line = 1};
    for (skip_comments(&script); *script.at; skip_comments(&script))
        if (!parse_node(&script))
            return (struct manifest_error){script.error, script.line};
    return (struct manifest_error){0};
}
