#include "doctor/rules.h"

#include "common/path.h"
#include "doctor/embedded.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/stat.h>

struct strings rule_values(struct arena *arena, const char *rule) {
    struct strings lines = strings_split(arena, doctor_search_rules, "\n");
    const char *start = arena_printf(arena, "%s ", rule);
    struct text values = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++) {
        if (string_starts(lines.items[i], start))
            text_add(&values, lines.items[i] + strlen(rule));
    }
    return strings_words(arena, text_string(&values), " ");
}

const char *rule_lookup(struct arena *arena, const char *rule, const char *key) {
    struct strings values = rule_values(arena, rule);
    const char *start = arena_printf(arena, "%s=", key);
    for (size_t i = 0; i < values.count; i++) {
        if (string_starts(values.items[i], start))
            return values.items[i] + strlen(start);
    }
    return NULL;
}

struct strings rule_paths(struct arena *arena, const char *rule, const char *sysroot) {
    struct strings values = rule_values(arena, rule), paths = {0};
    const char *home = rule_environment("HOME");
    for (size_t i = 0; i < values.count; i++) {
        const char *path = values.items[i];
        if (*path != '~')
            strings_add(arena, &paths, arena_printf(arena, "%s%s", sysroot ? sysroot : "", path));
        else if (*home)
            strings_add(arena, &paths, arena_printf(arena, "%s%s", home, path + 1));
    }
    return paths;
}

static void add_matches(struct arena *arena, struct strings *paths, const char *folder,
                        const char *pattern) {
    struct strings names = {0};
    if (!path_list(arena, folder, &names))
        return;
    for (size_t i = 0; i < names.count; i++) {
        if (fnmatch(pattern, names.items[i], FNM_PERIOD) == 0)
            strings_add(arena, paths, path_join(arena, folder, names.items[i]));
    }
}

// glob() would pull the user database into a static build.
struct strings rule_glob(struct arena *arena, const char *folder, const char *pattern) {
    struct strings parts = strings_split(arena, pattern, "/"), paths = {0};
    strings_add(arena, &paths, folder);
    for (size_t i = 0; i < parts.count; i++) {
        struct strings deeper = {0};
        for (size_t j = 0; j < paths.count; j++)
            add_matches(arena, &deeper, paths.items[j], parts.items[i]);
        paths = deeper;
    }
    return paths;
}

bool rule_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

const char *rule_file(struct arena *arena, const char *root, const char *rule) {
    struct strings patterns = rule_values(arena, rule);
    for (size_t i = 0; i < patterns.count; i++) {
        struct strings paths = rule_glob(arena, root, patterns.items[i]);
        for (size_t j = 0; j < paths.count; j++) {
            if (rule_is_file(paths.items[j]))
                return paths.items[j];
        }
    }
    return NULL;
}

const char *rule_environment(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

struct named_folder rule_named_folder(struct arena *arena, const char *rule, const char *option,
                                      const char *value) {
    if (value && *value)
        return (struct named_folder){path_normal(arena, value), option};
    struct strings names = rule_values(arena, rule);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = rule_environment(names.items[i]);
        if (*path)
            return (struct named_folder){path_normal(arena, path), names.items[i]};
    }
    return (struct named_folder){0};
}

const char *doctor_capture(struct arena *arena, const char *expression, const char *text) {
    regex_t compiled;
    if (regcomp(&compiled, expression, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        arena_exhausted();
    regmatch_t groups[2];
    bool matched = regexec(&compiled, text, COUNT_OF(groups), groups, 0) == 0;
    regfree(&compiled);
    if (!matched)
        return NULL;
    return arena_copy(arena, text + groups[1].rm_so, (size_t)(groups[1].rm_eo - groups[1].rm_so));
}
