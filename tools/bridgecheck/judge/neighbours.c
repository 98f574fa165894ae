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

static void add_files(const struct search *search, const char *folder, struct strings names,
                      struct libraries *unlinked) {
    for (size_t i = 0; i < names.count && unlinked->count < MAX_NEIGHBOURS; i++) {
        if (!scan_name_is_library(names.items[i]))
            continue;
        struct library library =
            search_file(search, path_join(search->arena, folder, names.items[i])).library;
        if (is_usable(library))
            LIST_PUSH(search->arena, unlinked, library);
    }
}

static bool is_system_folder(const struct search *search, const char *folder) {
    const struct strings *defaults = &search->platform->default_folders;
    const char *real = store_real_path(search->store, folder);
    for (size_t i = 0; i < defaults->count; i++)
        if (string_equal(real, store_real_path(search->store, defaults->items[i])))
            return true;
    return false;
}

// The files of one folder share its libraries, so the folder is opened only once.
static const struct libraries *libraries_in(const struct search *search, const char *folder) {
    struct search lasting = {search->store->arena, search->store, search->platform};
    struct libraries *known = map_get(&search->platform->neighbours, folder);
    if (known)
        return known;
    known = ARENA_NEW(lasting.arena, struct libraries, 1);
    add_files(&lasting, folder, search_names_like(search, folder, "", 0), known);
    return map_add(lasting.arena, &search->platform->neighbours,
                   arena_string(lasting.arena, folder), known);
}

// A system folder holds too much, so only the relatives of what the object links are taken.
static void add_folder(const struct search *search, const struct loaded *object, const char *folder,
                       struct libraries *unlinked) {
    if (is_system_folder(search, folder)) {
        for (size_t i = 0; i < object->needs.count; i++) {
            const char *name = path_name(object->needs.items[i].name);
            add_files(search, folder, search_names_like(search, folder, name, FAMILY_PREFIX),
                      unlinked);
        }
        return;
    }
    const struct libraries *all = libraries_in(search, folder);
    for (size_t i = 0; i < all->count && unlinked->count < MAX_NEIGHBOURS; i++)
        LIST_PUSH(search->arena, unlinked, all->items[i]);
}

static void add_runtimes(const struct closure *closure, const struct loaded *object,
                         struct libraries *unlinked) {
    struct strings runtimes = strings_words(closure->search.arena, NEIGHBOURS_RUNTIMES, " ");
    for (size_t i = 0; i < runtimes.count; i++) {
        struct library library =
            search_places(&closure->search, &object->places, runtimes.items[i], false).library;
        if (is_usable(library))
            LIST_PUSH(closure->search.arena, unlinked, library);
    }
}

struct libraries neighbours_of(const struct closure *closure, const struct loaded *object) {
    struct arena *arena = closure->search.arena;
    struct libraries unlinked = {0};
    struct strings folders = {0};
    strings_add(arena, &folders, object->origin);
    for (size_t i = 0; i < object->needs.count; i++) {
        const struct need *need = &object->needs.items[i];
        if (need->found)
            strings_add_once(arena, &folders, need->found->origin);
    }
    for (size_t i = 0; i < object->places.count; i++)
        if (object->places.items[i].rule < RULE_CACHE)
            strings_add_once(arena, &folders, object->places.items[i].folder->path);
    // What is in memory but outside the object's scope, such as torch's own libraries.
    for (size_t i = 0; i < closure->objects.count; i++)
        if (closure->objects.items[i]->stage->kind == STAGE_TORCH)
            LIST_PUSH(arena, &unlinked, closure->objects.items[i]->library);
    add_runtimes(closure, object, &unlinked);
    for (size_t i = 0; i < folders.count; i++)
        add_folder(&closure->search, object, folders.items[i], &unlinked);
    return unlinked;
}
