#include "judge/conda.h"

#include "common/json_reader.h"
#include "common/path.h"
#include "common/textfile.h"

enum {
    LARGEST_CONDA_RECORD = 64 << 20
};

// The name of the package whose record lists the file; NULL if none does.
static const char *conda_owner(const struct store *store, const char *records, const char *file) {
    struct strings names = store_list(store, records);
    const char *quoted = arena_printf(store->arena, "\"%s\"", file), *owner = NULL;
    for (size_t i = 0; !owner && i < names.count; i++) {
        struct arena scratch = {0};
        const char *error = NULL,
                   *path = store_confine(store, path_join(&scratch, records, names.items[i]));
        const char *text =
            path ? textfile_read(&scratch, path, LARGEST_CONDA_RECORD, &error) : NULL;
        const struct json_value *name =
            text && strstr(text, quoted) ? json_member(json_parse(&scratch, text, &error), "name")
                                         : NULL;
        owner = name && name->string ? arena_string(store->arena, name->string) : NULL;
        arena_release(&scratch);
    }
    return owner;
}

// "" if the library lies in no environment.
static const char *find_conda_advice(const struct store *store, const char *path) {
    struct arena *arena = store->arena;
    const char *folder = store_real_path(store, path_folder(arena, path));
    if (!folder || !string_equal(path_name(folder), "lib"))
        return "";
    const char *prefix = path_folder(arena, folder),
               *records = path_join(arena, prefix, "conda-meta");
    if (!store_is_folder(store, records))
        return "";
    const char *owner = conda_owner(store, records, path_join(arena, "lib", path_name(path)));
    if (!owner && string_starts(path_name(path), "libstdc++."))
        owner = "libstdcxx-ng";
    return owner ? arena_printf(arena,
                                "update the conda package that holds it: conda update -p %s %s",
                                prefix, owner)
                 : arena_printf(arena, "update the conda package of %s that holds %s", prefix,
                                path_name(path));
}

const char *conda_update_advice(const struct closure *closure, const struct loaded *library) {
    const struct store *store = closure->search.store;
    struct map *known = &closure->search.platform->conda_advice;
    const char *path = library->library.path, *advice = map_get(known, path);
    if (!advice)
        advice = map_add(store->arena, known, arena_string(store->arena, path),
                         find_conda_advice(store, path));
    return *advice && !library->member ? advice : NULL;
}
