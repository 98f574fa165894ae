#include "read/target.h"

#include "common/path.h"
#include "read/store.h"

#include <fnmatch.h>
#include <unistd.h>

void target_add(const struct store *store, struct strings *list, const char *folder) {
    const char *real = store_real_path(store, folder);
    strings_add_once(store->arena, list, path_normal(store->arena, folder));
    if (real)
        strings_add_once(store->arena, list, real);
}

// The length of the deepest folder that holds the path; 0 if none does.
static size_t deepest_holder(const struct strings *folders, const char *path) {
    size_t longest = 0;
    for (size_t i = 0; i < folders->count; i++)
        if (path_within(path, folders->items[i]) && strlen(folders->items[i]) > longest)
            longest = strlen(folders->items[i]);
    return longest;
}

// Containers often build under /opt or /usr, and users under their prefix, so a build system's own
// files are looked for. Only folders whose paths are longer than `floor` are searched.
static bool has_build_files(struct arena *arena, const char *path, size_t floor) {
    static const char *const marks[] = {"CMakeCache.txt", "build.ninja", "config.status"};
    while (strlen(path = path_folder(arena, path)) > floor && strchr(path + 1, '/'))
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            if (access(path_join(arena, path, marks[i]), F_OK) == 0)
                return true;
    return false;
}

static bool is_in_system_folder(const char *path) {
    return fnmatch("/@(usr|lib*|opt|etc|bin|sbin|nix)/*", path, FNM_EXTMATCH) == 0 &&
           fnmatch("/usr/?(local/)src/*", path, FNM_EXTMATCH) != 0;
}

bool target_is_in_build_tree(const struct store *store, const char *path) {
    return !(store->sysroot && path_within(path, store->sysroot)) &&
           !deepest_holder(&store->target.declared, path) &&
           has_build_files(store->arena, path, deepest_holder(&store->target.implied, path));
}

static bool is_on_target(const struct store *store, const char *path) {
    if (store->sysroot && path_within(path, store->sysroot))
        return true;
    size_t declared = deepest_holder(&store->target.declared, path);
    size_t implied = deepest_holder(&store->target.implied, path);
    size_t kept = declared > implied ? declared : implied;
    if (deepest_holder(&store->target.build_trees, path) > kept)
        return false;
    return (kept || is_in_system_folder(path)) && !target_is_in_build_tree(store, path);
}

bool target_lacks(const struct store *store, const char *path, bool named) {
    struct trail trail = {0};
    const char *real = store->overlay.members.count ? store_trace(store, path, &trail) : NULL;
    if (!real || !(named || trail.through_member) || overlay_find(&store->overlay, real))
        return false;
    // The system's own link may lead anywhere, as /usr/local/corex does to a larger disk.
    return !is_on_target(store, real) && !(trail.host_link && is_on_target(store, trail.host_link));
}

bool target_keeps(const struct store *store, const char *real) {
    return deepest_holder(&store->target.declared, real) > strlen("/");
}

const char *target_home_of(struct arena *arena, const char *path) {
    const char *folder = path_folder(arena, path), *above = path_folder(arena, folder);
    if (string_among(path_name(folder), "bin sbin lib lib64 libexec"))
        return above;
    return string_among(path_name(above), "lib lib64 libexec") ? path_folder(arena, above) : folder;
}
