#include "names/entry.h"

#include "common/utf8.h"
#include "names/tokens.h"

static bool is_plain_name(const char *text, const char *also) {
    const char *at = text;
    while (token_character(*at) || (*at && strchr(also, *at)))
        at++;
    return at > text && !*at;
}

// A star after a type, as in "char *f(int)", is a pointer: a name follows it, and no "::" leads it.
static bool is_pointer(const struct strings *tokens, size_t at) {
    size_t next = at;
    while (next < tokens->count && string_among(tokens->items[next], "* &"))
        next++;
    return at && !string_equal(tokens->items[at - 1], "::") && next < tokens->count &&
           token_is_word(tokens->items[next]) && strings_contain(tokens, "(");
}

// Nothing inside brackets is a wildcard, and neither is an operator's name or an ABI tag.
static bool has_wildcard(struct arena *arena, const char *text) {
    struct strings tokens = tokens_split(arena, text);
    bool names_type = string_starts(text, "typeinfo ") && !string_ends(text, "::*");
    int depth = 0;
    for (size_t i = 0; i < tokens.count && !names_type; i++) {
        char c = *tokens.items[i];
        if (!depth &&
            (c == '?' || (c == '[' && !strchr(text, '(')) || (c == '*' && !is_pointer(&tokens, i))))
            return true;
        depth += token_nesting(tokens.items[i]);
    }
    return false;
}

static const char *split_attribute(struct arena *arena, char *text, struct entry *entry) {
    char *marker = strstr(text, "python:");
    if (!marker || marker[7] == ':')
        return NULL;
    char *before = marker;
    while (before > text && before[-1] == ' ')
        before--;
    if (marker != text && (before == text || *--before != '|'))
        return NULL;
    entry->attribute = string_trim(arena, marker + 7);
    *before = '\0';
    return is_plain_name(entry->attribute, ".") ? NULL : "no attribute name follows python:";
}

static const char *split_version(char *text, struct entry *entry) {
    char *at = strchr(text, '@');
    if (!at)
        return NULL;
    entry->version = at + (at[1] == '@' ? 2 : 1);
    *at = '\0';
    return is_plain_name(entry->version, ".-+") ? NULL : "no version name follows @";
}

// Identifiers may be in any script, but its punctuation comes from an input method or an editor.
static bool is_wide_punctuation(uint32_t c) {
    return (c >= 0x80 && c <= 0xbf && c != 0xaa && c != 0xb5 && c != 0xb7 && c != 0xba) ||
           (c >= 0x2000 && c <= 0x206f) || (c >= 0x3000 && c <= 0x3003) ||
           (c >= 0x3008 && c <= 0x3020) || (c >= 0xff00 && c <= 0xff20) ||
           (c >= 0xff3b && c <= 0xff40) || (c >= 0xff5b && c <= 0xff65);
}

static const char *stray_character(struct arena *arena, const char *at, size_t length) {
    return arena_printf(arena,
                        "no symbol has '%.*s' there; write one entry a line, and comments after #",
                        (int)length, at);
}

static const char *flaw_of_glob(struct arena *arena, const char *glob, bool cxx) {
    int depth = 0;
    for (const char *at = glob; *at; at++) {
        if (string_starts(at, "operator") && cxx) {
            at += strlen("operator") - 1;
            at += strspn(at + 1, "+-/%^&|~!=<>,\"");
            continue;
        }
        const char *set_end = *at == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        if (set_end) {
            at = set_end;
            continue;
        }
        depth += cxx && strchr("(<{", *at);
        // Outside brackets, a space belongs to "vtable for", a return type or a trailing const.
        bool between_names = *at == ' ' && !strpbrk(glob, "(<") && !strstr(glob, " for ") &&
                             !strstr(glob, " to ") && !strstr(glob, "operator ");
        bool allowed =
            token_character(*at) || strchr("*?.\\", *at) ||
            (cxx && !between_names && strchr(depth ? ":~ &,#()<>{}[]+-!=" : ":~ &)>}", *at));
        if (!allowed)
            return stray_character(arena, at, 1);
        depth -= depth && strchr(")>}", *at);
    }
    return NULL;
}

// Refuses text that looks like an entry, but that no symbol could match. Behind a "!" it
// would forbid nothing, in silence.
static const char *flaw_of_spelling(struct arena *arena, const struct entry *entry) {
    const char *name = entry->name;
    for (const char *at = name; *at; at++) {
        uint32_t character = 0;
        size_t length = utf8_decode(at, &character);
        if (length && is_wide_punctuation(character))
            return stray_character(arena, at, length);
    }
    if (entry_is_glob(entry))
        return flaw_of_glob(arena, name, entry->kind == ENTRY_CXX_GLOB);
    const char *comment = strstr(name, "//") ? strstr(name, "//") : strstr(name, "/*");
    if (comment)
        return stray_character(arena, comment, 2);
    if (entry->forbidden && string_ends(name, ";") && !strpbrk(name, ":("))
        return stray_character(arena, ";", 1);
    return NULL;
}

static const char *classify(struct arena *arena, const char *name, struct entry *entry) {
    entry->name = name;
    if (is_plain_name(name, ".")) {
        entry->kind = ENTRY_SYMBOL;
    } else if (has_wildcard(arena, name)) {
        entry->kind = strstr(name, "::") || strpbrk(name, "(< ") ? ENTRY_CXX_GLOB : ENTRY_GLOB;
        entry->name += string_starts(name, "::") ? 2 : 0;
    } else {
        entry->kind = ENTRY_CXX;
        entry->signatures[0] = signature_parse(arena, name, (struct dialect){true, false});
        entry->signatures[1] = signature_parse(arena, name, (struct dialect){true, true});
        return entry->signatures[1].flaw;
    }
    return NULL;
}

static const char *parse_needed(struct arena *arena, const char *text, struct entry *entry) {
    entry->kind = ENTRY_NEEDED;
    entry->name = string_trim(arena, text);
    return is_plain_name(entry->name, ".-+/*?[]!{}")
               ? NULL
               : "needs: takes one library's name, such as libz.so.1, or a glob";
}

const char *entry_parse(struct arena *arena, const char *text, struct entry *entry) {
    if (strnlen(text, ENTRY_MAX_LENGTH + 1) > ENTRY_MAX_LENGTH)
        return arena_printf(arena, "it is longer than the limit of %d bytes", ENTRY_MAX_LENGTH);
    *entry = (struct entry){.text = string_trim(arena, text), .kind = ENTRY_ATTRIBUTE, .name = ""};
    entry->forbidden = *entry->text == '!';
    char *rest = string_trim(arena, entry->text + entry->forbidden);
    if (!*rest)
        return "it is empty";
    if (string_starts(rest, "needs:") && !string_starts(rest, "needs::"))
        return parse_needed(arena, rest + strlen("needs:"), entry);
    const char *flaw = split_attribute(arena, rest, entry);
    if (flaw || !*rest)
        return flaw;
    rest = string_trim(arena, rest);
    flaw = split_version(rest, entry);
    flaw = flaw ? flaw : classify(arena, rest, entry);
    return flaw ? flaw : flaw_of_spelling(arena, entry);
}

struct entry entry_of_symbol(const char *name, const char *version) {
    return (struct entry){.text = name, .kind = ENTRY_SYMBOL, .name = name, .version = version};
}

const char *entry_from_message(struct arena *arena, const char *text) {
    static const char *const leads[] = {"undefined symbol: ", "undefined reference to "};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const char *lead = strstr(text, leads[i]);
        if (!lead)
            continue;
        const char *name = lead + strlen(leads[i]);
        name += strspn(name, " `'");
        name = arena_copy(arena, name, strcspn(name, "'\t\n"));
        return string_replace(arena, name, ", version ", "@");
    }
    return text;
}

bool entry_is_glob(const struct entry *entry) {
    return entry->kind == ENTRY_GLOB || entry->kind == ENTRY_CXX_GLOB;
}
