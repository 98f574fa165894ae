#include "resolve/ldconfig.h"

#include "common/path.h"
#include "read/skeleton.h"

#include <ctype.h>
#include <fnmatch.h>

static struct strings settings_of(const struct store *store, const char *file) {
    struct strings lines = strings_words(store->arena, store_text(store, file), "\n");
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = string_trim(
            store->arena, arena_copy(store->arena, lines.items[i], strcspn(lines.items[i], "#")));
    return lines;
}

// The folders that ldconfig reads, in its order and with their links followed.
struct cached_folders {
    const struct store *store;
    bool with_installed; // the settings that the install brings count
    struct map read;     // the files of settings, which may include one another
    struct strings paths;
};

// This machine's settings may name any folder but a build tree. An install's are like a run path.
static bool is_left_behind(const struct store *store, const char *folder, bool named_by_install) {
    if (!store->overlay.members.count ||
        overlay_find(&store->overlay, store_confine(store, folder)))
        return false;
    const char *file = path_join(store->arena, folder, "any-file");
    return named_by_install ? target_lacks(store, file, true)
                            : target_is_in_build_tree(store, file);
}

static void add_cached_folder(struct cached_folders *folders, const char *path,
                              bool named_by_install) {
    const char *real = *path == '/' ? store_real_path(folders->store, path) : NULL;
    if (real && !is_left_behind(folders->store, path, named_by_install))
        strings_add_once(folders->store->arena, &folders->paths, real);
}

static void read_settings(struct cached_folders *folders, const char *file);

static void include_settings(struct cached_folders *folders, const char *from, const char *glob) {
    const struct store *store = folders->store;
    glob = *glob == '/' ? store_rooted(store, glob)
                        : path_join(store->arena, path_folder(store->arena, from), glob);
    const char *folder = path_folder(store->arena, glob);
    struct strings names = store_list(store, folder);
    for (size_t i = 0; i < names.count; i++)
        if (fnmatch(path_name(glob), names.items[i], FNM_PERIOD) == 0)
            read_settings(folders, path_join(store->arena, folder, names.items[i]));
}

static void read_settings(struct cached_folders *folders, const char *file) {
    const struct store *store = folders->store;
    const char *real = store_real_path(store, file);
    if (!real || map_get(&folders->read, real) ||
        (!folders->with_installed && store_member(store, file)))
        return;
    map_add(store->arena, &folders->read, real, real);
    struct strings lines = settings_of(store, file);
    for (size_t i = 0; i < lines.count; i++) {
        struct strings words = strings_words(store->arena, lines.items[i], " \t");
        if (!words.count || !string_equal(words.items[0], "include"))
            add_cached_folder(folders, store_rooted(store, lines.items[i]),
                              store_member(store, file) != NULL);
        else
            for (size_t w = 1; w < words.count; w++)
                include_settings(folders, file, words.items[w]);
    }
}

static const struct strings *cached_folders_of(const struct search *search, bool with_installed) {
    struct platform *platform = search->platform;
    const struct strings **known = &platform->cached_folders[with_installed];
    if (*known)
        return *known;
    struct cached_folders *folders = ARENA_NEW(search->store->arena, struct cached_folders, 1);
    *folders = (struct cached_folders){.store = search->store, .with_installed = with_installed};
    read_settings(folders, store_rooted(search->store, "/etc/ld.so.conf"));
    for (size_t i = 0; i < platform->default_folders.count; i++)
        add_cached_folder(folders, platform->default_folders.items[i], false);
    return *known = &folders->paths;
}

// ldconfig files a library under its SONAME, and under its own name if that is a link for linkers.
static bool is_cached_as(const struct search *search, struct library library, const char *name) {
    if (!library.object)
        return false;
    const char *own = path_name(library.path);
    if (fnmatch("@(lib|ld)*.so*", own, FNM_EXTMATCH) != 0)
        return false;
    if (!object_is_library(library.object))
        return string_equal(own, name) &&
               string_equal(library.object->defect.cause, SKELETON_LEFT_OUT);
    const char *soname = library.object->soname ? library.object->soname : own;
    return string_equal(soname, name) ||
           (string_equal(own, name) && string_ends(own, ".so") && string_starts(soname, own) &&
            store_link(search->store, library.path));
}

// ldconfig points the SONAME's link at the file of the highest version, and makes a missing link.
static struct library cached_in_folder(const struct search *search, const char *folder,
                                       const char *name) {
    struct strings names = search_names_like(search, folder, name, strcspn(name, ".-"));
    struct library best = {0}, named = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (isalpha(names.items[i][strcspn(name, ".-")] & 0xff)) // libcrypt is no release of libc
            continue;
        const char *path = path_join(search->arena, folder, names.items[i]);
        struct library library = search_file(search, path).library;
        if (!is_cached_as(search, library, name))
            continue;
        if (string_equal(names.items[i], name))
            named = library;
        else if (!store_link(search->store, path) &&
                 (!best.object || strverscmp(path, best.path) > 0))
            best = library;
    }
    bool keeps_named = named.object && (!best.object || best.object == named.object ||
                                        !store_link(search->store, named.path));
    return keeps_named ? named : best;
}

struct library ldconfig_find(const struct search *search, const char *name) {
    const struct strings *folders = cached_folders_of(search, true);
    const struct strings *subfolders = &search->platform->subfolders;
    for (size_t rank = 0; rank <= subfolders->count; rank++) {
        for (size_t i = 0; i < folders->count; i++) {
            const char *folder =
                rank < subfolders->count
                    ? path_join(search->arena, folders->items[i], subfolders->items[rank])
                    : folders->items[i];
            struct library library = cached_in_folder(search, folder, name);
            if (library.object)
                return library;
        }
    }
    return (struct library){0};
}

bool ldconfig_entry_stands(const struct search *search, const char *path) {
    const struct strings *folders = cached_folders_of(search, false);
    const char *folder = store_real_path(search->store, path_folder(search->arena, path));
    if (!folder || store_entry(search->store, path) || store_member(search->store, path))
        return false;
    const struct strings *subfolders = &search->platform->subfolders;
    for (size_t i = 0; i < folders->count; i++)
        if (string_equal(folder, folders->items[i]) ||
            (path_within(folder, folders->items[i]) &&
             strings_contain(subfolders, folder + strlen(folders->items[i]) + 1)))
            return true;
    return false;
}
