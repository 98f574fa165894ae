#include "package/old_release.h"

#include "common/json_reader.h"
#include "common/path.h"
#include "common/textfile.h"
#include "read/scan.h"

enum {
    LARGEST_RECORD = 256 << 20
};

static const char *read_record(struct store *store, const char *path) {
    const char *error = NULL, *real = store_confine(store, path);
    const char *text = real ? textfile_read(store->arena, real, LARGEST_RECORD, &error) : NULL;
    return text ? text : "";
}

static void remove_library(struct store *store, const char *folder, const char *file) {
    struct arena *arena = store->arena;
    if (!file || !scan_name_is_library(path_name(file)))
        return;
    const char *real = store_real_path(store, path_folder(arena, path_join(arena, folder, file)));
    const char *path = real ? path_join(arena, real, path_name(file)) : NULL;
    if (path && !overlay_find(&store->overlay, path))
        overlay_add(arena, &store->overlay, path)->is_removed = true;
}

static const char *distribution_of(struct arena *arena, const char *name) {
    return string_replace(arena, string_lower(arena, arena_copy(arena, name, strcspn(name, "-"))),
                          ".", "_");
}

void old_release_remove_wheel(struct store *store, const char *package, const char *site) {
    struct arena *arena = store->arena;
    const char *distribution = distribution_of(arena, path_name(package));
    struct strings names = store_list(store, site);
    for (size_t i = 0; i < names.count; i++) {
        if (!string_ends(names.items[i], ".dist-info") ||
            !string_equal(distribution_of(arena, names.items[i]), distribution))
            continue;
        const char *record =
            read_record(store, arena_printf(arena, "%s/%s/RECORD", site, names.items[i]));
        struct strings rows = strings_words(arena, record, "\n");
        for (size_t r = 0; r < rows.count; r++)
            remove_library(store, site,
                           arena_copy(arena, rows.items[r], strcspn(rows.items[r], ",")));
    }
}

// A package's file and its record are both named NAME-VERSION-BUILD.
static const char *conda_name_of(struct arena *arena, const char *file) {
    struct strings fields = strings_split(arena, file, "-");
    fields.count -= fields.count > 2 ? 2 : 0;
    return strings_join(arena, &fields, "-");
}

void old_release_remove_conda(struct store *store, const char *package, const char *prefix) {
    struct arena *arena = store->arena;
    const char *folder = path_join(arena, prefix, "conda-meta"), *error = NULL;
    struct strings names = store_list(store, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!string_equal(conda_name_of(arena, names.items[i]),
                          conda_name_of(arena, path_name(package))))
            continue;
        const char *record = read_record(store, path_join(arena, folder, names.items[i]));
        const struct json_value *files = json_member(json_parse(arena, record, &error), "files");
        for (size_t f = 0; files && f < files->count; f++)
            remove_library(store, prefix, files->items[f].string);
    }
}
