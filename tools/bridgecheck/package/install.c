#include "package/install.h"

#include "common/path.h"
#include "package/old_release.h"
#include "resolve/python.h"
#include "resolve/site.h"

#include <fnmatch.h>
#include <stdlib.h>

// Where the members go, as paths of this host.
struct destination {
    const char *root;   // for what is laid out from /, or NULL
    const char *prefix; // for the rest
    const char *site;   // for a wheel's modules; NULL for other packages
};

static const char *folder_of_its_own(struct arena *arena, const char *path) {
    const char *folder = path_real(arena, path_folder(arena, path));
    return arena_printf(arena, "%s!", path_join(arena, folder ? folder : "/", path_name(path)));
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
    bool from_root = to->root && (string_starts(name, "usr/") || string_starts(name, "opt/") ||
                                  string_starts(name, "etc/"));
    return path_join(arena, from_root ? to->root : to->prefix, name);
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
static void hide_old_packages(struct store *store, const struct package_files *installed) {
    for (size_t i = 0; i < installed->count; i++) {
        const char *path = installed->items[i].path, *folder = path_folder(store->arena, path);
        bool is_package = string_equal(path_name(path), "__init__.py") &&
                          !string_equal(path_name(folder), "nvidia"); // its wheels share it
        if (is_package || string_ends(folder, ".libs"))
            overlay_find(&store->overlay, folder)->replaces_folder = true;
    }
}

static int compare_names(const void *left, const void *right) {
    const struct installed_file *a = left, *b = right;
    return strcmp(a->name, b->name);
}

static const char *install_at(struct store *store, const char *path, const struct destination *to,
                              struct package_files *installed) {
    struct arena *arena = store->arena;
    struct packed_files files = {0};
    struct map settled = {0}, own = {0};
    const char *flaw = package_unpack(arena, path, &files);
    overlay_add(arena, &store->overlay, "/");
    for (size_t i = 0; !flaw && i < files.count; i++) {
        struct packed_file file = files.items[i];
        const char *place = place_of_member(arena, to, file.name),
                   *spelled = path_folder(arena, place);
        const char *folder = map_get(&settled, spelled);
        if (!folder && !(folder = settle_folder(store, spelled)))
            return arena_printf(arena, "no folder can be made for its member %s", file.name);
        map_add(arena, &settled, spelled, folder);
        place = path_join(arena, folder, path_name(place));
        struct member *member = overlay_add(arena, &store->overlay, place);
        if (member->names.count) // as for dpkg, a folder stays one
            continue;
        const struct content *old = member->content;
        bool holds_binary = old && old->size >= SELFMAG && memcmp(old->bytes, ELFMAG, SELFMAG) == 0;
        if (holds_binary && !map_get(&own, place))
            return arena_printf(arena, "it would overwrite %s; verify them one at a time",
                                member->shown);
        map_add(arena, &own, place, place);
        bool in_sysroot = store->sysroot && path_within(place, store->sysroot);
        *member = (struct member){
            .shown = arena_printf(arena, "%s" STORE_MEMBER_MARK "%s", path, file.name),
            .content = file.content,
            .link = file.link && !in_sysroot ? store_rooted(store, file.link) : file.link};
        LIST_PUSH(arena, installed, (struct installed_file){place, file.name});
    }
    if (installed->count)
        qsort(installed->items, installed->count, sizeof *installed->items, compare_names);
    if (!flaw && to->site)
        hide_old_packages(store, installed);
    return flaw;
}

const char *package_install_apart(struct store *store, const char *path,
                                  struct package_files *installed) {
    const char *own = folder_of_its_own(store->arena, path);
    return install_at(store, path, &(struct destination){.prefix = own}, installed);
}

const char *package_install(struct system *system, const char *path, const char *prefix,
                            struct package_files *installed) {
    struct store *store = system->store;
    struct arena *arena = store->arena;
    enum package_kind kind = package_kind_of(path);
    const struct interpreter *python =
        system->python && system->python->program.object ? system->python : NULL;
    const char *root = store_rooted(store, "/"), *own = folder_of_its_own(arena, path);
    struct destination to = {.prefix = prefix ? prefix : own};
    if (kind == PACKAGE_DEB || kind == PACKAGE_RPM)
        to.prefix = root;
    else if (kind == PACKAGE_TARBALL)
        to.root = prefix ? NULL : root;
    else if (python && !prefix)
        to.prefix = site_prefix(arena, python);
    if (kind == PACKAGE_WHEEL)
        to.site = python ? site_for_wheels(system, to.prefix) : to.prefix;
    if (kind == PACKAGE_WHEEL)
        old_release_remove_wheel(store, path, to.site);
    else if (kind == PACKAGE_CONDA || kind == PACKAGE_TARBALL)
        old_release_remove_conda(store, path, to.prefix);
    system->platforms.count = 0; // what was learnt of its folders no longer holds
    return install_at(store, path, &to, installed);
}
