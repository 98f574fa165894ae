#include "judge/neighbours.h"

#include "common/path.h"
#include "read/scan.h"

// "libtor" makes libtorch_python.so a relative of libtorch_cpu.so.
enum {
    FAMILY_PREFIX = 6,
    MAX_NEIGHBOURS = 1024
};

static bool is_usable(struct library library) {
    return library.object && object_is_library(library.object);
}

static void add_shadows(const struct closure *closure, const struct need *need,
                        struct neighbours *neighbours) {
    const struct search *search = &closure->search;
    for (size_t i = 0; i < need->by->places.count; i++) {
        struct places one = {&need->by->places.items[i], 1, 1};
        struct library copy = search_places(search, &one, path_name(need->name), false).library;
        if (is_usable(copy) && copy.object != need->found->library.object)
            LIST_PUSH(search->arena, &neighbours->shadows, (struct shadow){copy, need->found});
    }
}

static bool is_relative(const struct loaded *object, const char *name) {
    for (size_t i = 0; i < object->needs.count; i++)
        if (strncmp(name, path_name(object->needs.items[i].name), FAMILY_PREFIX) == 0)
            return true;
    return false;
}

// A system folder holds too much that has nothing to do with the object.
static void add_folder(const struct closure *closure, const struct loaded *object,
                       const char *folder, struct libraries *unlinked) {
    const struct search *search = &closure->search;
    bool crowded = false;
    const char *real = store_real_path(search->store, folder);
    for (size_t i = 0; i < search->platform->default_folders.count; i++)
        crowded |= string_equal(
            real, store_real_path(search->store, search->platform->default_folders.items[i]));
    struct strings names = store_list(search->store, folder);
    for (size_t i = 0; i < names.count && unlinked->count < MAX_NEIGHBOURS; i++) {
        if (!scan_name_is_library(names.items[i]) ||
            (crowded && !is_relative(object, names.items[i])))
            continue;
        struct library library =
            search_file(search, path_join(search->arena, folder, names.items[i])).library;
        if (is_usable(library))
            LIST_PUSH(search->arena, unlinked, library);
    }
}

static void add_runtimes(const struct closure *closure, const struct loaded *object,
                         struct libraries *unlinked) {
    static const char *const runtimes[] = {
        "libm.so.6",  "libstdc++.so.6", "libgcc_s.so.1", "libpthread.so.0", "libdl.so.2",
        "librt.so.1", "libutil.so.1",   "libgomp.so.1",  "libatomic.so.1",  "libz.so.1"};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        struct library library =
            search_places(&closure->search, &object->places, runtimes[i], false).library;
        if (is_usable(library))
            LIST_PUSH(closure->search.arena, unlinked, library);
    }
}

struct neighbours neighbours_of(const struct closure *closure, const struct loaded *object) {
    struct arena *arena = closure->search.arena;
    struct neighbours neighbours = {0};
    struct strings folders = {0};
    strings_add(arena, &folders, object->origin);
    for (size_t i = 0; i < object->needs.count; i++) {
        const struct need *need = &object->needs.items[i];
        if (need->found) {
            add_shadows(closure, need, &neighbours);
            strings_add_once(arena, &folders, need->found->origin);
        }
    }
    for (size_t i = 0; i < object->places.count; i++)
        if (object->places.items[i].rule < RULE_CACHE)
            strings_add_once(arena, &folders, object->places.items[i].folder->path);
    // What is in memory but outside the object's scope, such as torch's own libraries.
    for (size_t i = 0; i < closure->objects.count; i++)
        if (closure->objects.items[i]->stage->kind == STAGE_TORCH)
            LIST_PUSH(arena, &neighbours.unlinked, closure->objects.items[i]->library);
    add_runtimes(closure, object, &neighbours.unlinked);
    for (size_t i = 0; i < folders.count; i++)
        add_folder(closure, object, folders.items[i], &neighbours.unlinked);
    return neighbours;
}
