#include "read/scan.h"

#include "common/path.h"

#include <errno.h>
#include <sys/stat.h>

bool scan_name_is_library(const char *name) {
    return string_ends(name, ".so") || strstr(name, ".so.");
}

static bool first_visit(struct scan *scan, const char *key) {
    if (map_get(&scan->seen, key))
        return false;
    map_add(scan->store->arena, &scan->seen, key, key);
    return true;
}

static void record_once(struct scan *scan, struct libraries *list, struct library library) {
    struct arena *arena = scan->store->arena;
    if (first_visit(scan, arena_printf(arena, "%p", (void *)library.object)))
        LIST_PUSH(arena, list, library);
}

static void visit_file(struct scan *scan, const char *path) {
    struct object *object = store_open(scan->store, path);
    bool named = scan_name_is_library(path_name(path));
    if (!object) {
        if (errno == EACCES && named)
            strings_add(scan->store->arena, &scan->unreadable, path);
    } else if (object_is_library(object)) {
        record_once(scan, &scan->sound, (struct library){path, object});
    } else if (named && object->defect.cause &&
               !string_among(object->defect.cause, "not-elf linker-script")) {
        record_once(scan, &scan->damaged, (struct library){path, object});
    }
}

static bool is_link(const struct scan *scan, const char *folder, const char *name) {
    struct stat status;
    const char *path = path_join(scan->store->arena, store_confine(scan->store, folder), name);
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

struct walk {
    struct strings paths, links;
};

static bool list_folder(struct scan *scan, const char *folder, struct walk *walk) {
    struct arena *arena = scan->store->arena;
    const char *real = store_real_path(scan->store, folder);
    struct strings names = {0};
    if (!real || (first_visit(scan, real) && !path_list(arena, real, &names)))
        return false;
    if (scan->progress)
        scan->progress(scan->sound.count, folder);
    for (size_t i = 0; i < names.count; i++)
        strings_add(arena, is_link(scan, folder, names.items[i]) ? &walk->links : &walk->paths,
                    path_join(arena, folder, names.items[i]));
    return true;
}

// Links wait until nothing else is left, so that a file is listed under its own name.
static bool walk_folder(struct scan *scan, const char *folder) {
    struct walk walk = {0};
    if (!list_folder(scan, folder, &walk))
        return false;
    for (size_t path = 0, link = 0; path < walk.paths.count || link < walk.links.count;) {
        const char *next =
            path < walk.paths.count ? walk.paths.items[path++] : walk.links.items[link++];
        if (!store_is_folder(scan->store, next))
            visit_file(scan, next);
        else if (!list_folder(scan, next, &walk))
            strings_add(scan->store->arena, &scan->unreadable, next);
    }
    return true;
}

bool scan_add(struct scan *scan, const char *path) {
    if (store_is_folder(scan->store, path))
        return walk_folder(scan, path);
    struct library library = {path, store_open(scan->store, path)};
    if (library.object && library.object->defect.cause)
        LIST_PUSH(scan->store->arena, &scan->refused, library);
    else if (library.object)
        record_once(scan, &scan->sound, library);
    return library.object != NULL;
}
