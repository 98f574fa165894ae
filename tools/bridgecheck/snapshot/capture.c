#include "snapshot/capture.h"

#include "common/path.h"
#include "judge/neighbours.h"
#include "judge/verify.h"
#include "read/ld_cache.h"
#include "resolve/closure.h"
#include "resolve/host_record.h"
#include "resolve/python.h"

#include <stdlib.h>

static void visit_with_verify(struct system *system, struct library file) {
    struct arena scratch = {0};
    struct report unread = {.arena = &scratch};
    struct manifest nothing = {0};
    if (file.object)
        verify_file(&unread, system, &(struct demands){.manifest = &nothing}, file);
    arena_release(&scratch);
}

static void visit_path(struct system *system, const char *path) {
    visit_with_verify(system, (struct library){path, store_open(system->store, path)});
}

// An extension may link any of torch's libraries, not only those that `import torch` loads.
static void visit_torch(struct system *system) {
    struct store *store = system->store;
    struct torch_files torch = {0};
    if (!torch_find(system, system->python->program, true, &torch))
        return;
    torch_version(store, torch.package);
    visit_path(system, torch.extension);
    const char *folder = path_join(store->arena, torch.package, "lib");
    struct strings names = store_list(store, folder);
    // What the import itself opens.
    struct object importer = {.machine = system->python->program.object->machine};
    strings_add(store->arena, &importer.needed, "libtorch.so");
    closure_build(store->arena, system, (struct library){"/importer", &importer});
    for (size_t i = 0; i < names.count; i++)
        if (scan_name_is_library(names.items[i]))
            visit_path(system, path_join(store->arena, folder, names.items[i]));
}

// Nearly any file that is later checked against the snapshot needs one of these.
static void visit_runtimes(struct system *system, struct machine machine) {
    struct arena *arena = system->store->arena;
    struct object user = {.machine = machine,
                          .needed = strings_words(arena, NEIGHBOURS_RUNTIMES, " ")};
    struct needs needs =
        closure_needs(closure_build(arena, system, (struct library){"/user", &user}));
    // A program names its loader by another path than the one that a search finds.
    for (size_t i = 0; i < needs.count; i++) {
        const struct object *found =
            needs.items[i]->found ? needs.items[i]->found->library.object : NULL;
        if (found && found->interpreter)
            store_open(system->store, store_rooted(system->store, found->interpreter));
    }
}

static void visit_loader_settings(struct store *store) {
    const char *folder = store_rooted(store, "/etc/ld.so.conf.d");
    struct strings names = store_list(store, folder);
    store_text(store, store_rooted(store, "/etc/ld.so.conf"));
    for (size_t i = 0; i < names.count; i++)
        store_text(store, path_join(store->arena, folder, names.items[i]));
}

static void visit_all(struct system *system, const struct scan *scan) {
    const struct libraries *lists[] = {&scan->sound, &scan->programs};
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < lists[l]->count; i++) {
            scan->progress(i, lists[l]->items[i].path);
            visit_with_verify(system, lists[l]->items[i]);
        }
    }
    visit_with_verify(system, system->host);
    if (system->python) {
        visit_with_verify(system, system->python->program);
        visit_torch(system);
    }
    for (size_t i = 0; i < system->platforms.count; i++)
        visit_runtimes(system, system->platforms.items[i]->machine);
    visit_loader_settings(system->store);
}

// Of all that a scan has looked at, what it would report, and the links between folders.
static bool matters_to_scan(struct store *store, const char *path) {
    struct stat status;
    if (store_is_folder(store, path))
        return lstat(path, &status) != 0 || S_ISLNK(status.st_mode);
    const struct object *object = store_open(store, path);
    return scan_name_is_library(path_name(path)) ||
           (object && (!object->defect.cause || string_equal(object->defect.cause, "truncated")));
}

static void name_other_libraries(struct mirror *mirror, const struct system *system) {
    struct store *store = system->store;
    for (size_t i = 0; i < system->platforms.count; i++) {
        const struct map *cache = &system->platforms.items[i]->cache;
        const struct ld_cache_entry *entry = NULL;
        for (size_t at = 0; (entry = map_next(cache, &at));)
            for (; entry; entry = entry->next)
                mirror_name(mirror, store_rooted(store, entry->path));
    }
    for (size_t i = 0; i < mirror->folders.count; i++) {
        struct strings names = store_list(store, mirror->folders.items[i]);
        for (size_t n = 0; n < names.count; n++)
            if (scan_name_is_library(names.items[n]))
                mirror_name(mirror,
                            path_join(store->arena, mirror->folders.items[i], names.items[n]));
    }
}

static void write_host_record(struct mirror *mirror, const struct system *system) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *record = open_memstream(&bytes, &size);
    if (!record)
        arena_exhausted();
    host_record_write(record, system, &mirror->writable);
    if (fclose(record) != 0)
        arena_exhausted();
    mirror_write(mirror, HOST_RECORD_FILE, bytes, size);
    free(bytes);
}

struct mirror capture_snapshot(struct system *system, const struct scan *scan,
                               struct visits *visits, const struct visits *scanned,
                               const char *root) {
    struct store *store = system->store;
    struct mirror mirror = {.store = store, .root = root};
    store->visits = visits;
    visit_all(system, scan);
    struct strings visited = visits->paths;
    store->visits = NULL;
    mirror_begin(&mirror);
    for (size_t i = 0; i < visited.count; i++) {
        scan->progress(mirror.skeletons, visited.items[i]);
        mirror_path(&mirror, visited.items[i]);
    }
    for (size_t i = 0; i < scan->refused.count; i++)
        mirror_path(&mirror, scan->refused.items[i].path);
    for (size_t i = 0; i < scanned->paths.count; i++) {
        scan->progress(mirror.skeletons, scanned->paths.items[i]);
        if (matters_to_scan(store, scanned->paths.items[i]))
            mirror_path(&mirror, scanned->paths.items[i]);
    }
    name_other_libraries(&mirror, system);
    write_host_record(&mirror, system);
    return mirror;
}
