#include "resolve/site.h"

#include "common/path.h"
#include "resolve/python.h"

#include <stdlib.h>

static struct strings lines_of(const struct store *store, const char *path) {
    return strings_split(store->arena, store_text(store, path), "\n");
}

static const char *prefix_of(struct arena *arena, const char *program) {
    return path_folder(arena, path_folder(arena, program));
}

// The value of the first key in pyvenv.cfg that starts so, or NULL.
static const char *environment_setting(const struct store *store, const char *program,
                                       const char *key) {
    struct arena *arena = store->arena;
    struct strings lines =
        lines_of(store, path_join(arena, prefix_of(arena, program), "pyvenv.cfg"));
    for (size_t i = 0; i < lines.count; i++)
        if (string_starts(lines.items[i], key) && strchr(lines.items[i], '='))
            return string_trim(arena, strchr(lines.items[i], '=') + 1);
    return NULL;
}

int site_environment_minor(const struct store *store, const char *program) {
    const char *version = environment_setting(store, program, "version");
    return version && string_starts(version, "3.") ? (int)strtol(version + 2, NULL, 10) : 0;
}

static void add_site(const struct store *store, struct strings *folders, const char *site) {
    struct arena *arena = store->arena;
    struct strings names = store_list(store, site);
    if (names.count)
        strings_add_once(arena, folders, site);
    for (size_t i = 0; i < names.count; i++) {
        if (!string_ends(names.items[i], ".pth"))
            continue;
        struct strings lines = lines_of(store, path_join(arena, site, names.items[i]));
        for (size_t n = 0; n < lines.count; n++) {
            const char *line = string_trim(arena, lines.items[n]);
            if (*line && *line != '#' && !string_starts(line, "import "))
                strings_add(arena, folders,
                            *line == '/' ? store_rooted(store, line)
                                         : path_join(arena, site, line));
        }
    }
}

// CPython's own layout, with Fedora's and Debian's additions.
static void add_prefix(const struct store *store, struct strings *folders, const char *prefix,
                       const struct interpreter *python) {
    static const char *const layouts[][2] = {
        {"local/lib64", "site"}, {"local/lib", "site"}, {"lib64", "site"},
        {"lib", "site"},         {"local/lib", "dist"}, {"lib", "dist"},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        add_site(store, folders,
                 arena_printf(store->arena, "%s/%s/python3.%d%s/%s-packages", prefix, layouts[i][0],
                              python->minor, python->free_threaded ? "t" : "", layouts[i][1]));
    add_site(store, folders, path_join(store->arena, prefix, "lib/python3/dist-packages"));
}

const char *site_prefix(struct arena *arena, const struct interpreter *python) {
    return prefix_of(arena, python->path);
}

const char *site_for_wheels(const struct system *system, const char *prefix) {
    const struct interpreter *python = system->python;
    struct strings folders = {0};
    add_prefix(system->store, &folders, prefix, python);
    return folders.count ? folders.items[0]
                         : arena_printf(system->store->arena, "%s/lib/python3.%d%s/site-packages",
                                        prefix, python->minor, python->free_threaded ? "t" : "");
}

static void add_interpreter_sites(const struct system *system, struct strings *folders) {
    const struct store *store = system->store;
    const struct interpreter *python = system->python;
    const char *home = environment_setting(store, python->path, "home");
    if (home) {
        add_prefix(store, folders, prefix_of(store->arena, python->path), python);
        const char *shares = environment_setting(store, python->path, "include-system-site");
        if (!shares || strcasecmp(shares, "true") != 0)
            return;
    }
    const char *user = system_variable(system, "HOME");
    const char *user_base = system_variable(system, "PYTHONUSERBASE");
    if (user && !user_base)
        user_base = path_join(store->arena, user, ".local");
    if (user_base && (!store->sysroot || store->snapshot) &&
        !system_variable(system, "PYTHONNOUSERSITE"))
        add_prefix(store, folders, store_rooted(store, user_base), python);
    const char *real = store_real_path(store, python->path);
    const char *base = home ? path_folder(store->arena, store_rooted(store, home))
                            : prefix_of(store->arena, real ? real : python->path);
    add_prefix(store, folders, base, python);
}

struct strings site_folders(const struct system *system, const char *module, bool hosted) {
    if (system->python && system->python->search_path.count)
        return system->python->search_path;
    struct arena *arena = system->store->arena;
    struct strings folders = {0};
    const char *variable = hosted || system->python ? system_variable(system, "PYTHONPATH") : NULL;
    struct strings listed = variable ? strings_split(arena, variable, ":") : folders;
    for (size_t i = 0; i < listed.count; i++)
        strings_add(arena, &folders,
                    *listed.items[i] ? store_rooted(system->store, listed.items[i]) : ".");
    if (system->python && system->python->program.object) {
        add_interpreter_sites(system, &folders);
        return folders;
    }
    for (const char *above = path_normal(arena, module); strlen(above) > 1;) {
        above = path_folder(arena, above);
        if (string_ends(above, "-packages"))
            strings_add(arena, &folders, above);
    }
    return folders;
}
