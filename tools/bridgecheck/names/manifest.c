#include "names/manifest.h"

#include "common/textfile.h"
#include "names/export_list.h"
#include "names/version_script.h"

enum {
    QUOTED_LENGTH = 80
};

const char *manifest_add_tier(struct arena *arena, struct manifest *manifest, const char *name) {
    if (!*name)
        return "the tier has no name";
    if (map_get(&manifest->tier_names, name))
        return arena_printf(arena, "tier '%.*s' appears twice", QUOTED_LENGTH, name);
    map_add(arena, &manifest->tier_names, name, name);
    strings_add(arena, &manifest->tiers, name);
    return NULL;
}

const char *manifest_add_entry(struct arena *arena, struct manifest *manifest, const char *text) {
    struct manifest_entry item = {.tier = manifest->tiers.count};
    const char *flaw = entry_parse(arena, text, &item.entry);
    if (flaw)
        return arena_printf(arena, "'%.*s' is no entry: %s", QUOTED_LENGTH, text, flaw);
    if (entry_is_glob(&item.entry) && ++manifest->globs > MANIFEST_MAX_GLOBS)
        return arena_printf(arena, "there are more than the limit of %d globs", MANIFEST_MAX_GLOBS);
    LIST_PUSH(arena, &manifest->entries, item);
    return NULL;
}

// A # starts a comment, except in the demangler's {lambda(int)#1}.
static size_t length_before_comment(const char *line) {
    size_t length = 0;
    for (int braces = 0; line[length] && (line[length] != '#' || braces > 0); length++)
        braces += (line[length] == '{') - (line[length] == '}');
    return length;
}

static const char *parse_line(struct arena *arena, char *line, struct manifest *manifest) {
    line[length_before_comment(line)] = '\0';
    line = string_trim(arena, line);
    if (!*line)
        return NULL;
    char *close = strchr(line, ']');
    if (*line != '[' || (close && strpbrk(close, "*?")))
        return manifest_add_entry(arena, manifest, line);
    if (!close || close[1])
        return "a heading is a name between [ and ], alone on its line";
    *close = '\0';
    return manifest_add_tier(arena, manifest, string_trim(arena, line + 1));
}

static struct manifest_error parse_lines(struct arena *arena, const char *text,
                                         struct manifest *into) {
    char *rest = arena_string(arena, text);
    export_list_reader *reader = export_list_detect(text);
    for (size_t line = 1; rest; line++) {
        const char *message = (reader ? reader : parse_line)(arena, strsep(&rest, "\n"), into);
        if (message)
            return (struct manifest_error){message, line};
    }
    return (struct manifest_error){0};
}

struct manifest_error manifest_parse(struct arena *arena, const char *text, struct manifest *into) {
    into->given_apart = into->entries.count;
    struct manifest_error error = version_script_detect(text)
                                      ? version_script_parse(arena, text, into)
                                      : parse_lines(arena, text, into);
    if (!error.message && into->entries.count == into->given_apart)
        error.message = "it has no entries, so any file would pass";
    return error;
}

struct manifest_error manifest_read(struct arena *arena, const char *path, struct manifest *into) {
    struct manifest_error error = {0};
    const char *text = textfile_read(arena, path, MANIFEST_MAX_SIZE, &error.message);
    return text ? manifest_parse(arena, text, into) : error;
}

size_t manifest_tier_number(const struct manifest *manifest, const char *name) {
    for (size_t i = 0; i < manifest->tiers.count; i++)
        if (string_equal(manifest->tiers.items[i], name))
            return i + 1;
    return 0;
}

bool manifest_asks_anything(const struct manifest *manifest, size_t tier, bool imported) {
    for (size_t i = 0; i < manifest->entries.count && manifest->entries.items[i].tier <= tier; i++)
        if (imported || manifest->entries.items[i].entry.kind != ENTRY_ATTRIBUTE)
            return true;
    return false;
}
