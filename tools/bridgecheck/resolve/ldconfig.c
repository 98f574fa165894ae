#include "resolve/ldconfig.h"

#include "common/path.h"
#include "read/ld_cache.h"

#include <fnmatch.h>

static struct strings settings_of(const struct store *store, const char *file) {
    struct strings lines = strings_words(store->arena, store_text(store, file), "\n");
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = string_trim(
            store->arena, arena_copy(store->arena, lines.items[i], strcspn(lines.items[i], "#")));
    return lines;
}

static void add_cached_folder(const struct store *store, struct strings *folders,
                              const char *path) {
    const char *real = *path == '/' ? store_real_path(store, path) : NULL;
    if (real)
        strings_add_once(store->arena, folders, real);
}

static void add_included_folders(const struct store *store, struct strings *folders,
                                 const char *glob) {
    struct arena *arena = store->arena;
    const char *folder = store_rooted(
        store, path_folder(arena, *glob == '/' ? glob : path_join(arena, "/etc", glob)));
    struct strings names = store_list(store, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (fnmatch(path_name(glob), names.items[i], 0) != 0)
            continue;
        struct strings lines = settings_of(store, path_join(arena, folder, names.items[i]));
        for (size_t n = 0; n < lines.count; n++)
            add_cached_folder(store, folders, store_rooted(store, lines.items[n]));
    }
}

// In ldconfig's order, with their links followed.
static struct strings cached_folders(const struct store *store, const struct platform *platform) {
    struct strings folders = {0},
                   lines = settings_of(store, store_rooted(store, "/etc/ld.so.conf"));
    for (size_t i = 0; i < lines.count; i++) {
        if (string_starts(lines.items[i], "include"))
            add_included_folders(store, &folders,
                                 string_trim(store->arena, lines.items[i] + strlen("include")));
        else
            add_cached_folder(store, &folders, store_rooted(store, lines.items[i]));
    }
    for (size_t i = 0; i < platform->default_folders.count; i++)
        add_cached_folder(store, &folders, platform->default_folders.items[i]);
    return folders;
}

// A library of an earlier folder goes ahead of one of a later folder.
static void add_cache_entry(struct store *store, struct platform *platform,
                            const struct strings *earlier, const char *name, const char *path) {
    struct ld_cache_entry *added = ARENA_NEW(store->arena, struct ld_cache_entry, 1);
    added->path = path + (store->sysroot ? strlen(store->sysroot) : 0);
    struct ld_cache_entry *at = map_add(store->arena, &platform->cache, name, added);
    for (; at != added; at = at->next) {
        const char *folder =
            store_real_path(store, store_rooted(store, path_folder(store->arena, at->path)));
        if (!folder || !strings_contain(earlier, folder)) {
            struct ld_cache_entry displaced = *at;
            *at = (struct ld_cache_entry){.path = added->path, .next = added};
            *added = displaced;
            return;
        }
        at->next = at->next ? at->next : added;
    }
}

void ldconfig_add_members(struct store *store, struct platform *platform) {
    struct strings folders = cached_folders(store, platform);
    for (size_t i = 0; i < folders.count; i++) {
        const struct member *folder = overlay_find(&store->overlay, folders.items[i]);
        for (size_t n = 0; folder && n < folder->names.count; n++) {
            const char *name = folder->names.items[n];
            const char *path = path_join(store->arena, folders.items[i], name);
            const struct object *object =
                fnmatch("lib*.so*", name, 0) == 0 ? store_open(store, path) : NULL;
            if (!object || !object_is_library(object))
                continue;
            bool is_development_link = string_ends(name, ".so") && store_link(store, path);
            add_cache_entry(store, platform, &(struct strings){folders.items, i, i},
                            object->soname && !is_development_link ? object->soname : name, path);
        }
    }
}
