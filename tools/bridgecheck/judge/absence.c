#include "judge/absence.h"

#include "common/path.h"
#include "names/lore.h"
#include "resolve/ldconfig.h"

#include <errno.h>

static const char *found_in(const struct search *search, const char *list, const char *origin,
                            const char *name) {
    struct places places = {0};
    search_add_path_list(search, &places, list, origin, (struct place){0});
    return search_places(search, &places, name, false).library.path;
}

static struct absence blame_libc(const struct need *need) {
    if (!lore_library_has(need->name, LORE_OTHER_LIBC))
        return (struct absence){0};
    return (struct absence){"other-libc",
                            "the file is built for musl or another C library, not for glibc",
                            "use its build for glibc: of a wheel, manylinux and not musllinux"};
}

static struct absence blame_loaded_release(const struct closure *closure, const struct need *need) {
    struct arena *arena = closure->search.arena;
    const struct loaded *other = closure_other_release(closure, need->name, NULL);
    if (!other)
        return (struct absence){0};
    if (other->stage->kind != STAGE_TORCH)
        return (struct absence){
            "absent", arena_printf(arena, "another release is loaded: %s", other->library.path),
            "build again against that release, or install the one that is needed"};
    return (struct absence){
        "absent",
        arena_printf(arena, "torch holds another release, %s", path_name(other->library.path)),
        "use a build of it for this torch's toolkit, or install the torch that it was built for"};
}

static struct absence blame_machine(const struct closure *closure, const struct need *need) {
    struct arena *arena = closure->search.arena;
    struct library foreign = need->sighting.foreign;
    if (!foreign.object)
        return (struct absence){0};
    const char *wanted = machine_describe(arena, closure->search.platform->machine);
    return (struct absence){
        "wrong-arch",
        arena_printf(arena, "%s is for %s, not %s", foreign.path,
                     machine_describe(arena, foreign.object->machine), wanted),
        arena_printf(arena, "install its %s build, or pass that system's --sysroot", wanted)};
}

static struct absence blame_linked_origin(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    for (const struct loaded *owner = need->by; owner && owner->library.object;
         owner = owner->loader) {
        const struct object *object = owner->library.object;
        const char *list = object->rpath || owner != need->by ? object->rpath : object->runpath;
        const char *real = store_real_path(search->store, owner->library.path);
        const char *path =
            real ? found_in(search, list, path_folder(search->arena, real), need->name) : NULL;
        if (path && !found_in(search, list, owner->origin, need->name))
            return (struct absence){
                "symlink",
                arena_printf(search->arena,
                             "%s is a link, and $ORIGIN is the link's folder; from "
                             "its target, %s would be found",
                             owner->library.path, path),
                arena_printf(search->arena,
                             "load %s itself, or link the library beside the link too", real)};
    }
    return (struct absence){0};
}

static struct absence blame_inheritance(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    const char *by = path_name(need->by->library.path);
    for (const struct loaded *above = need->by->loader; above; above = above->loader) {
        const struct object *object = above->library.object;
        const char *owner = path_name(above->library.path);
        const char *path = found_in(search, object->runpath, above->origin, need->name);
        if (path)
            return (struct absence){
                "runpath",
                arena_printf(search->arena, "%s is on the RUNPATH of %s, which is not inherited",
                             path, owner),
                arena_printf(
                    search->arena,
                    "link %s with -Wl,--disable-new-dtags, or give %s a run path of its own", owner,
                    by)};
        if ((path = found_in(search, object->rpath, above->origin, need->name)))
            return (struct absence){
                "runpath",
                arena_printf(search->arena,
                             "%s is on the RPATH of %s, which the RUNPATH of %s turns off", path,
                             owner, by),
                arena_printf(search->arena,
                             "add that folder to the RUNPATH of %s, or link %s to it directly", by,
                             owner)};
    }
    return (struct absence){0};
}

static struct absence blame_broken_link(const struct search *search, const char *path) {
    const char *target = store_link(search->store, path);
    if (store_open(search->store, path))
        return (struct absence){0};
    if (errno == EACCES)
        return (struct absence){"absent", arena_printf(search->arena, "%s may not be read", path),
                                "give this user the right to read it"};
    if (!target)
        return (struct absence){0};
    const char *fault = errno == ELOOP ? "which leads in a loop" : "which does not exist";
    return (struct absence){
        "symlink", arena_printf(search->arena, "%s is a link to %s, %s", path, target, fault),
        "point the link at the real library"};
}

// libv.so.1.2 where libv.so.1 is needed lacks only its link. libv.so.2 is another release.
static struct absence blame_sibling(const struct search *search, const char *folder,
                                    const char *name) {
    struct arena *arena = search->arena;
    const char *suffix = strstr(name, ".so");
    struct strings names =
        suffix ? search_names_like(search, folder, name, (size_t)(suffix - name) + strlen(".so"))
               : (struct strings){0};
    struct absence other = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        const struct object *object = search_file(search, path).library.object;
        if (object && !object->defect.cause && string_equal(object->soname, name) &&
            !string_equal(names.items[i], name))
            return (struct absence){
                "symlink",
                arena_printf(arena, "%s is that library, but no link has its SONAME", path),
                arena_printf(arena, "make the link: ldconfig -n %s", folder)};
        if (object && !string_equal(names.items[i], name))
            other = (struct absence){
                "absent", arena_printf(arena, "only another release is there: %s", path),
                "install the release that is needed, or build again against this one"};
    }
    return other;
}

static struct absence blame_links(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    const struct places *places = &need->by->places;
    struct absence best = {0};
    for (size_t i = 0; i < places->count && !string_equal(best.cause, "symlink"); i++) {
        const struct folder *folder = places->items[i].folder;
        if (!folder || !folder->exists)
            continue;
        struct absence next =
            blame_broken_link(search, path_join(search->arena, folder->path, need->name));
        if (!next.cause)
            next = blame_sibling(search, folder->path, need->name);
        if (next.cause && (!best.cause || string_equal(next.cause, "symlink")))
            best = next;
    }
    return best;
}

static struct absence blame_unlisted_folder(const struct closure *closure,
                                            const struct need *need) {
    const struct search *search = &closure->search;
    struct places near = {0};
    for (size_t i = 0; i < closure->objects.count; i++)
        search_add_folder(search, &near, closure->objects.items[i]->origin, (struct place){0});
    struct sighting sighting = search_places(search, &near, need->name, false);
    if (!sighting.library.object)
        return (struct absence){0};
    const char *folder = sighting.place.folder->path;
    return (struct absence){
        "runpath",
        arena_printf(search->arena, "%s exists, but its folder is not searched",
                     sighting.library.path),
        arena_printf(search->arena,
                     "link %s with -Wl,-rpath,%s, or put that folder on LD_LIBRARY_PATH",
                     path_name(need->by->library.path),
                     string_equal(folder, need->by->origin) ? "'$ORIGIN'" : folder)};
}

static struct absence blame_stale_cache(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    struct library fresh = ldconfig_find(search, need->name);
    const struct object *user = need->by->library.object;
    if (!fresh.object || (user && (user->flags_1 & DF_1_NODEFLIB) &&
                          platform_is_system_path(search->platform, fresh.path)))
        return (struct absence){0};
    if (!search->store->overlay.members.count)
        return (struct absence){"ldconfig",
                                arena_printf(search->arena,
                                             "%s is there, but ld.so.cache does not list it yet",
                                             fresh.path),
                                "run ldconfig"};
    return (struct absence){
        "ldconfig",
        arena_printf(search->arena,
                     "only ld.so.cache would lead to %s, and the install does not run ldconfig",
                     fresh.path),
        "run ldconfig in the install: a deb's trigger `activate-noawait ldconfig`, or an rpm's "
        "%post; pass --ldconfig if another step runs it"};
}

static struct absence blame_build_tree(const struct closure *closure, const struct need *need) {
    const char *path = need->sighting.left_behind;
    if (!path)
        return (struct absence){0};
    return (struct absence){"build-tree",
                            arena_printf(closure->search.arena,
                                         "%s is in no package and no folder of the system",
                                         store_real_path(closure->search.store, path)),
                            "install it too, and lead to that copy; pass --on-target DIR if the "
                            "target has this folder"};
}

static struct absence blame_installed_copy(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    struct arena *arena = search->arena;
    const char *path = map_get(&search->store->overlay.by_name, need->name);
    if (!path || !search_file(search, path).library.object)
        return (struct absence){0};
    const char *folder = path_folder(arena, path), *mark = strstr(path, STORE_MEMBER_MARK);
    const char *reason = arena_printf(arena, "%s is that library, but its folder is not searched",
                                      store_entry(search->store, path)->shown);
    // A package that has no place lies in a folder that is named after it.
    const char *origin = path_join(arena, need->by->origin, ""),
               *own = strstr(origin, STORE_MEMBER_MARK);
    if ((mark || own) && !(mark && own && strncmp(path, origin, (size_t)(mark - path) + 1) == 0))
        return (struct absence){
            "runpath", reason,
            "pass --prefix or --python, to say where the packages are installed"};
    const char *way = path_relative(arena, need->by->origin, folder);
    return (struct absence){
        "runpath", reason,
        arena_printf(arena, "link %s with -Wl,-rpath,'$ORIGIN%s%s'%s",
                     path_name(need->by->library.path), *way ? "/" : "", way,
                     mark || strstr(folder, "-packages")
                         ? ""
                         : ", or list that folder in /etc/ld.so.conf.d and run ldconfig")};
}

static struct absence blame_old_release(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    const struct places *places = &need->by->places;
    for (size_t i = 0; i < places->count; i++) {
        const struct folder *folder = places->items[i].folder;
        const char *path = folder ? path_join(search->arena, folder->path, need->name) : NULL;
        const struct member *entry = path ? store_entry(search->store, path) : NULL;
        if (entry && entry->is_removed)
            return (struct absence){
                "absent",
                arena_printf(search->arena, "%s belongs to the release that the install replaces",
                             path),
                "install it with the new release too, or pass --on-target DIR if that folder stays "
                "as it is"};
    }
    return (struct absence){0};
}

static struct absence plain_absence(const struct need *need) {
    if (strchr(need->name, '/'))
        return (struct absence){"absent", "there is no such file",
                                "put the library at that path, or link again with -L and -l"};
    const char *fix =
        lore_library_has(need->name, LORE_TORCH)
            ? "put torch/lib on the run path; or import torch first, and pass --python"
            : "install it, or add its folder to the run path; pass -L, --preload or --provided if "
              "something else supplies it";
    return (struct absence){"absent", "it is in none of the searched folders", fix};
}

struct absence absence_explain(const struct closure *closure, const struct need *need,
                               bool in_depth) {
    static struct absence (*const suspects[])(const struct closure *, const struct need *) = {
        blame_stale_cache,     blame_linked_origin,  blame_inheritance,
        blame_installed_copy,  blame_build_tree,     blame_old_release,
        blame_unlisted_folder, blame_loaded_release, blame_links};
    const struct search *search = &closure->search;
    struct absence absence = blame_libc(need);
    if (!absence.cause)
        absence = blame_machine(closure, need);
    bool searched = need->by && !strchr(need->name, '/');
    if (!absence.cause && !searched)
        absence = blame_build_tree(closure, need);
    if (!absence.cause && !searched)
        absence = blame_broken_link(
            search, search_expand(search, need->name, need->by ? need->by->origin : NULL));
    for (size_t i = 0; searched && in_depth && !absence.cause && i < COUNT_OF(suspects); i++)
        absence = suspects[i](closure, need);
    return absence.cause ? absence : plain_absence(need);
}
