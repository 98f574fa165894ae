#include "package/install.h"

#include "common/path.h"
#include "package/old_release.h"
#include "package/placement.h"
#include "package/rpm_database.h"
#include "resolve/python.h"
#include "resolve/site.h"

const char *install_own_folder(struct arena *arena, const char *package) {
    const char *folder = path_real(arena, path_folder(arena, package));
    return arena_printf(arena, "%s!", path_join(arena, folder ? folder : "/", path_name(package)));
}

const char *install_apart(struct store *store, struct installable *package) {
    const char *own = install_own_folder(store->arena, package->path);
    return placement_lay(store, package, &(struct destination){.prefix = own}, NULL);
}

static const struct interpreter *known_python(const struct system *system) {
    return system->python && system->python->program.object ? system->python : NULL;
}

// NULL if neither the package's kind nor an option says where it goes.
static const char *prefix_for(const struct system *system, const struct installable *package) {
    if (package->kind == PACKAGE_DEB || package->kind == PACKAGE_RPM ||
        (package->kind == PACKAGE_STAGE && !package->prefix))
        return store_rooted(system->store, "/");
    if (package->prefix || package->kind == PACKAGE_TARBALL || !known_python(system))
        return package->prefix;
    return site_prefix(system->store->arena, system->python);
}

static struct destination destination_at(const struct system *system,
                                         const struct installable *package, const char *prefix) {
    struct destination to = {.prefix = prefix};
    if (package->kind == PACKAGE_TARBALL && !package->prefix)
        to.root = store_rooted(system->store, "/");
    if (package->kind == PACKAGE_WHEEL)
        to.site = known_python(system) ? site_for_wheels(system, prefix) : prefix;
    return to;
}

// An empty folder for packages that have no place. Builds of one package, such as those for cuda
// and for cpu, are never installed together, so each further one gets another such folder.
struct environment {
    const char *folder;
    struct map taken; // the names of its packages and of their binaries
};

struct environments {
    LIST_OF(struct environment);
};

static bool is_binary_member(const struct packed_file *file) {
    const struct content *content = file->content;
    return content && content->size >= SELFMAG && memcmp(content->bytes, ELFMAG, SELFMAG) == 0;
}

// False, and nothing is taken, if the environment has another build of the package.
static bool take_room(struct arena *arena, struct environment *environment,
                      const struct installable *package) {
    struct strings keys = {0};
    strings_add(arena, &keys, path_join(arena, "/", package->name)); // no member starts with "/"
    for (size_t i = 0; i < package->files.count; i++)
        if (is_binary_member(&package->files.items[i]))
            strings_add(arena, &keys, package->files.items[i].name);
    for (size_t i = 0; i < keys.count; i++)
        if (map_get(&environment->taken, keys.items[i]))
            return false;
    for (size_t i = 0; i < keys.count; i++)
        map_add(arena, &environment->taken, keys.items[i], package);
    return true;
}

static const char *environment_for(struct arena *arena, struct environments *environments,
                                   const struct installable *package) {
    for (size_t i = 0;; i++) {
        if (i == environments->count)
            LIST_PUSH(arena, environments,
                      (struct environment){.folder = install_own_folder(arena, package->path)});
        if (take_room(arena, &environments->items[i], package))
            return environments->items[i].folder;
    }
}

// What one build of a package finds beside it, the other builds find too.
static const char *share_with_other_builds(struct system *system, struct environments *environments,
                                           const struct installable *package) {
    struct arena *arena = system->store->arena;
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < environments->count; i++) {
        if (!take_room(arena, &environments->items[i], package))
            continue;
        struct installable copy = *package;
        struct destination to = destination_at(system, package, environments->items[i].folder);
        copy.files = (struct packed_files){0};
        for (size_t f = 0; f < package->files.count; f++)
            if (!to.root || !placement_is_from_root(package->files.items[f].name))
                LIST_PUSH(arena, &copy.files, package->files.items[f]);
        flaw = placement_lay(system->store, &copy, &to, NULL);
    }
    return flaw;
}

static void install_at(struct system *system, struct installable *package, const char *prefix,
                       struct strings *overwritten, struct install_outcome *outcome) {
    struct store *store = system->store;
    struct destination to = destination_at(system, package, prefix);
    const char *unread = old_release_remove(store, package, to.site ? to.site : to.prefix);
    outcome->unread_records = unread ? unread : outcome->unread_records;
    bool nameless = package->kind == PACKAGE_STAGE || package->kind == PACKAGE_TARBALL;
    outcome->flaw = placement_lay(store, package, &to, nameless ? overwritten : NULL);
    store->overlay.runs_ldconfig =
        store->overlay.runs_ldconfig || package->runs_ldconfig ||
        (package->kind == PACKAGE_RPM && rpm_database_runs_ldconfig(store, package));
}

struct install_outcome install_together(struct system *system,
                                        const struct installables *packages) {
    struct store *store = system->store;
    struct install_outcome outcome = {0};
    struct environments environments = {0};
    struct strings overwritten = {0};
    for (size_t i = 0; !outcome.flaw && i < packages->count; i++) {
        struct installable *package = packages->items[i];
        const char *prefix = prefix_for(system, package);
        outcome.culprit = package;
        install_at(system, package,
                   prefix ? prefix : environment_for(store->arena, &environments, package),
                   &overwritten, &outcome);
    }
    for (size_t i = 0; !outcome.flaw && i < packages->count; i++) {
        outcome.culprit = packages->items[i];
        if (!prefix_for(system, outcome.culprit))
            outcome.flaw = share_with_other_builds(system, &environments, outcome.culprit);
    }
    const char *unread = outcome.flaw ? NULL : old_release_remove_owners(store, &overwritten);
    outcome.unread_records = unread ? unread : outcome.unread_records;
    system->platforms.count = 0; // what was learnt of the system's folders no longer holds
    return outcome;
}
