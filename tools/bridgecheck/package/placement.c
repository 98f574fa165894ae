#include "package/placement.h"

#include "common/path.h"
#include "package/unpack.h"
#include "read/scan.h"

#include <fnmatch.h>
#include <unistd.h>

bool placement_is_from_root(const char *name) {
    return string_starts(name, "usr/") || string_starts(name, "opt/") ||
           string_starts(name, "etc/");
}

static const char *place_of_wheel_member(struct arena *arena, const struct destination *to,
                                         const char *name) {
    if (fnmatch("*.data/*/*", name, FNM_PATHNAME | FNM_LEADING_DIR) != 0)
        return path_join(arena, to->site, name);
    const char *scheme = strchr(name, '/') + 1, *rest = strchr(scheme, '/') + 1;
    if (string_starts(scheme, "platlib/") || string_starts(scheme, "purelib/"))
        return path_join(arena, to->site, rest);
    return arena_printf(arena, "%s/%s%s", to->prefix,
                        string_starts(scheme, "scripts/") ? "bin/" : "", rest);
}

static const char *place_of_member(struct arena *arena, const struct destination *to,
                                   const char *name) {
    if (to->site)
        return place_of_wheel_member(arena, to, name);
    return path_join(arena, to->root && placement_is_from_root(name) ? to->root : to->prefix, name);
}

// An installer follows the links that the system has, such as /lib to /usr/lib. Makes the folders
// that are missing. NULL if a file or a loop is in the way.
static const char *settle_folder(struct store *store, const char *folder) {
    struct arena *arena = store->arena;
    const char *real = NULL;
    while (!(real = store_real_path(store, folder))) {
        const char *missing = store_confine(store, folder);
        if (!missing || store->overlay.members.count > 2 * (size_t)PACKAGE_MAX_MEMBERS ||
            !store_is_folder(store, path_folder(arena, missing)))
            return NULL;
        overlay_add(arena, &store->overlay, missing);
    }
    return store_is_folder(store, real) ? real : NULL;
}

// Python takes a package from one folder, so an old one that has no record is hidden too.
static void hide_old_packages(struct store *store, const struct packed_files *installed) {
    for (size_t i = 0; i < installed->count; i++) {
        const char *path = installed->items[i].place;
        if (!path)
            continue;
        const char *folder = path_folder(store->arena, path);
        bool is_package = string_equal(path_name(path), "__init__.py") &&
                          !string_equal(path_name(folder), "nvidia"); // its wheels share it
        if (is_package || string_ends(folder, ".libs"))
            overlay_find(&store->overlay, folder)->replaces_folder = true;
    }
}

static bool holds_binary(struct store *store, const char *place) {
    const struct object *object = store_open(store, place);
    return object && object->has_header;
}

static bool overwrites_binary(struct store *store, const char *place) {
    bool may_be_one = scan_name_is_library(path_name(place)) ||
                      fnmatch("*/@(bin|sbin|libexec)/*", place, FNM_EXTMATCH) == 0;
    return may_be_one && !overlay_find(&store->overlay, place) && access(place, F_OK) == 0 &&
           !target_keeps(store, place) && holds_binary(store, place);
}

// No installer puts a link or a file in the place of a folder.
static bool stays_a_folder(const struct store *store, const struct packed_file *file,
                           const char *place) {
    const struct member *member = overlay_find(&store->overlay, place);
    return member ? member->names.count > 0
                  : file->link && store_is_folder(store, place) && !store_link(store, place);
}

static void add_member(struct store *store, const struct installable *package,
                       struct packed_file *file, const char *place) {
    struct arena *arena = store->arena;
    bool staged = package->kind == PACKAGE_STAGE;
    bool in_sysroot = store->sysroot && path_within(place, store->sysroot);
    const char *shown =
        staged ? path_join(arena, package->path, file->name)
               : arena_printf(arena, "%s" STORE_MEMBER_MARK "%s", package->path, file->name);
    *overlay_add(arena, &store->overlay, place) = (struct member){
        .shown = shown,
        .source = staged ? shown : NULL,
        .content = file->content,
        .link = file->link && !in_sysroot ? store_rooted(store, file->link) : file->link,
        .manylinux = package->manylinux};
    map_add(arena, &store->overlay.by_name, path_name(place), place);
    file->place = place;
}

const char *placement_lay(struct store *store, struct installable *package,
                          const struct destination *to, struct strings *overwritten) {
    struct arena *arena = store->arena;
    struct map settled = {0}, own = {0};
    overlay_add(arena, &store->overlay, "/");
    for (size_t i = 0; i < package->files.count; i++) {
        struct packed_file *file = &package->files.items[i];
        const char *place = place_of_member(arena, to, file->name),
                   *spelled = path_folder(arena, place);
        const char *folder = map_get(&settled, spelled);
        if (!folder && !(folder = settle_folder(store, spelled)))
            return arena_printf(arena, "no folder can be made for its member %s", file->name);
        map_add(arena, &settled, spelled, folder);
        place = path_join(arena, folder, path_name(place));
        if (stays_a_folder(store, file, place))
            continue;
        const struct member *old = overlay_find(&store->overlay, place);
        if (old && old->content && !package->overwrites && !map_get(&own, place) &&
            holds_binary(store, place))
            return arena_printf(arena, "it would overwrite %s; verify them one at a time",
                                old->shown);
        if (overwritten && overwrites_binary(store, place))
            strings_add(arena, overwritten, place);
        map_add(arena, &own, place, place);
        add_member(store, package, file, place);
    }
    if (to->site)
        hide_old_packages(store, &package->files);
    return NULL;
}
