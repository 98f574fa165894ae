#include "resolve/search.h"

#include "common/path.h"
#include "read/ld_cache.h"
#include "resolve/ldconfig.h"

#include <ctype.h>
#include <errno.h>

const char *search_rule_name(enum rule rule) {
    static const char *const names[] = {"rpath",  "option",  "environment", "runpath",
                                        "cache",  "default", "path",        "preload",
                                        "python", "torch",   "provided",    "missing"};
    return names[rule];
}

// The length of "$NAME" or "${NAME}" at `at`, or 0.
static size_t token_at(const char *at, const char *name) {
    size_t braced = at[1] == '{', length = 1 + braced + strlen(name);
    if (!string_starts(at + 1 + braced, name))
        return 0;
    if (braced)
        return at[length] == '}' ? length + 1 : 0;
    return isalnum((unsigned char)at[length]) || at[length] == '_' ? 0 : length;
}

const char *search_expand(const struct search *search, const char *path, const char *origin) {
    const char *const tokens[][2] = {
        {"ORIGIN", origin}, {"LIB", search->platform->lib}, {"PLATFORM", search->platform->name}};
    struct text expanded = {.arena = search->arena};
    for (const char *at = path; *at;) {
        size_t length = 0;
        for (size_t i = 0; *at == '$' && !length && i < COUNT_OF(tokens); i++)
            if (tokens[i][1] && (length = token_at(at, tokens[i][0])))
                text_add(&expanded, tokens[i][1]);
        text_append(&expanded, at, !length);
        at += length ? length : 1;
    }
    return *path == '/' ? store_rooted(search->store, expanded.bytes) : text_string(&expanded);
}

static struct folder *folder_at(const struct search *search, const char *path) {
    struct platform *platform = search->platform;
    struct folder *folder = map_get(&platform->folders, path);
    if (folder)
        return folder;
    struct arena *arena = search->store->arena;
    folder = ARENA_NEW(arena, struct folder, 1);
    folder->path = arena_string(arena, path);
    folder->exists = store_is_folder(search->store, path);
    for (size_t i = 0; folder->exists && i < platform->subfolders.count; i++) {
        const char *subfolder = path_join(arena, path, platform->subfolders.items[i]);
        if (store_is_folder(search->store, subfolder))
            strings_add(arena, &folder->subfolders, subfolder);
    }
    return map_add(arena, &platform->folders, folder->path, folder);
}

static void add_place(const struct search *search, struct places *places, struct place place) {
    for (size_t i = 0; i < places->count; i++)
        if (places->items[i].folder == place.folder)
            return;
    LIST_PUSH(search->arena, places, place);
}

void search_add_folder(const struct search *search, struct places *places, const char *folder,
                       struct place how) {
    how.folder = folder_at(search, *folder ? folder : ".");
    add_place(search, places, how);
}

void search_add_path_list(const struct search *search, struct places *places, const char *list,
                          const char *origin, struct place how) {
    if (!list || !*list)
        return;
    struct strings items =
        strings_split(search->arena, list, how.rule == RULE_ENVIRONMENT ? ":;" : ":");
    for (size_t i = 0; i < items.count; i++)
        search_add_folder(search, places, search_expand(search, items.items[i], origin), how);
}

void search_add_places(const struct search *search, struct places *places,
                       const struct places *more) {
    for (size_t i = 0; i < more->count; i++)
        add_place(search, places, more->items[i]);
}

// True if the search ends here. A file for another machine is passed over; a bad one is not.
static bool try_file(const struct search *search, const char *path, struct sighting *sighting) {
    struct library library = {path, store_open(search->store, path)};
    if (!library.object)
        return false;
    if (target_lacks(search->store, path, sighting->place.on_target)) {
        sighting->left_behind = sighting->left_behind ? sighting->left_behind : path;
        errno = ENOENT;
        return false;
    }
    if (library.object->has_header &&
        !machine_equal(library.object->machine, search->platform->machine)) {
        if (!sighting->foreign.object)
            sighting->foreign = library;
        errno = ENOENT;
        return false;
    }
    sighting->library = library;
    return true;
}

static bool try_folder(const struct search *search, const struct folder *folder, const char *name,
                       struct sighting *sighting) {
    for (size_t i = 0; i < folder->subfolders.count; i++)
        if (try_file(search, path_join(search->arena, folder->subfolders.items[i], name), sighting))
            return true;
    return try_file(search, path_join(search->arena, folder->path, name), sighting);
}

// An entry's folder tells which capability it needs. "" stands for the entries that need none.
static bool entry_is_for(struct arena *arena, const struct ld_cache_entry *entry,
                         const char *subfolder) {
    if (!*subfolder || !entry->needs_capability)
        return !*subfolder && !entry->needs_capability;
    return string_ends(path_folder(arena, entry->path), arena_printf(arena, "/%s", subfolder));
}

// The loader takes one entry for its machine. If that file is gone, it tries no other.
static bool try_cache(const struct search *search, const char *name, bool no_defaults,
                      struct sighting *sighting) {
    const struct platform *platform = search->platform;
    const struct overlay *overlay = &search->store->overlay;
    if (overlay->runs_ldconfig) {
        struct library fresh = ldconfig_find(search, name);
        if (fresh.object && !(no_defaults && platform_is_system_path(platform, fresh.path)))
            sighting->library = fresh;
        return sighting->library.object != NULL;
    }
    const struct ld_cache_entry *first = map_get(&platform->cache, name);
    for (size_t rank = 0; first && rank <= platform->subfolders.count; rank++) {
        const char *subfolder =
            rank < platform->subfolders.count ? platform->subfolders.items[rank] : "";
        for (const struct ld_cache_entry *entry = first; entry; entry = entry->next) {
            if (!entry_is_for(search->arena, entry, subfolder))
                continue;
            const char *path = store_rooted(search->store, entry->path);
            if (overlay->members.count && !ldconfig_entry_stands(search, path))
                continue;
            struct sighting trial = search_file(search, path);
            if (trial.foreign.object) {
                sighting->foreign = sighting->foreign.object ? sighting->foreign : trial.foreign;
                continue;
            }
            if (!no_defaults || !platform_is_system_path(platform, path))
                sighting->library = trial.library;
            return sighting->library.object != NULL;
        }
    }
    return false;
}

static bool in_same_list(struct place a, struct place b) {
    return a.owner == b.owner &&
           (a.rule == b.rule || (a.rule == RULE_OPTION && b.rule == RULE_ENVIRONMENT));
}

struct sighting search_places(const struct search *search, const struct places *places,
                              const char *name, bool no_defaults) {
    struct sighting sighting = {0};
    for (size_t i = 0; i < places->count; i++) {
        struct place place = sighting.place = places->items[i];
        if (place.folder && !place.folder->exists)
            continue;
        if (place.folder ? try_folder(search, place.folder, name, &sighting)
                         : try_cache(search, name, no_defaults, &sighting))
            return sighting;
        // An unusual error, such as a link loop, makes the loader give up the rest of that list.
        bool gives_up = place.folder && errno != ENOENT && errno != EACCES;
        while (gives_up && i + 1 < places->count && in_same_list(place, places->items[i + 1]))
            i++;
    }
    sighting.place = (struct place){.rule = RULE_MISSING};
    return sighting;
}

struct sighting search_needed_path(const struct search *search, const char *path, bool on_target) {
    struct sighting sighting = {.place.on_target = on_target};
    sighting.place.rule = try_file(search, path, &sighting) ? RULE_PATH : RULE_MISSING;
    return sighting;
}

struct sighting search_file(const struct search *search, const char *path) {
    return search_needed_path(search, path, false);
}

struct strings search_names_like(const struct search *search, const char *folder, const char *name,
                                 size_t length) {
    struct folder *known = folder_at(search, folder);
    if (!known->listed)
        known->names = store_list(search->store, folder);
    known->listed = true;
    const struct strings *names = &known->names;
    size_t first = 0, end = names->count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (strncmp(names->items[middle], name, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < names->count && strncmp(names->items[end], name, length) == 0)
        end++;
    return first < end ? (struct strings){names->items + first, end - first, 0}
                       : (struct strings){0};
}
