#include "package/old_release.h"

#include "common/json_reader.h"
#include "common/path.h"
#include "common/textfile.h"
#include "package/rpm_database.h"
#include "read/scan.h"

enum {
    LARGEST_RECORD = 256 << 20,
    MOST_ASKED_OF_RPM = 1000 // paths on one command line
};

static const char dpkg_lists[] = "/var/lib/dpkg/info";

static const char *read_record(struct store *store, const char *path) {
    const char *error = NULL, *real = store_confine(store, path);
    const char *text = real ? textfile_read(store->arena, real, LARGEST_RECORD, &error) : NULL;
    return text ? text : "";
}

// With the links followed that lead to its folder; NULL if there is no such folder.
static const char *recorded_place(struct store *store, const char *path) {
    const char *folder = store_real_path(store, path_folder(store->arena, path));
    return folder ? path_join(store->arena, folder, path_name(path)) : NULL;
}

// Only libraries and the loader's settings bear on a verdict.
static void remove_recorded(struct store *store, const char *folder, const char *file) {
    if (!file || !(scan_name_is_library(path_name(file)) || string_ends(file, ".conf")))
        return;
    const char *path =
        recorded_place(store, path_join(store->arena, folder, file + (*file == '/')));
    if (path && !overlay_find(&store->overlay, path) && !store_is_folder(store, path) &&
        !target_keeps(store, path))
        overlay_add(store->arena, &store->overlay, path)->is_removed = true;
}

static void remove_wheel(struct store *store, const char *name, const char *site) {
    struct arena *arena = store->arena;
    struct strings names = store_list(store, site);
    for (size_t i = 0; i < names.count; i++) {
        if (!string_ends(names.items[i], ".dist-info") ||
            !string_equal(package_name_in(arena, PACKAGE_WHEEL, names.items[i]), name))
            continue;
        const char *record =
            read_record(store, arena_printf(arena, "%s/%s/RECORD", site, names.items[i]));
        struct strings rows = strings_words(arena, record, "\n");
        for (size_t r = 0; r < rows.count; r++)
            remove_recorded(store, site,
                            arena_copy(arena, rows.items[r], strcspn(rows.items[r], ",")));
    }
}

static void remove_conda(struct store *store, const char *name, const char *prefix) {
    struct arena *arena = store->arena;
    const char *folder = path_join(arena, prefix, "conda-meta"), *error = NULL;
    struct strings names = store_list(store, folder);
    for (size_t i = 0; i < names.count; i++) {
        if (!string_equal(package_name_in(arena, PACKAGE_CONDA, names.items[i]), name))
            continue;
        const char *record = read_record(store, path_join(arena, folder, names.items[i]));
        const struct json_value *files = json_member(json_parse(arena, record, &error), "files");
        for (size_t f = 0; files && f < files->count; f++)
            remove_recorded(store, prefix, files->items[f].string);
    }
}

static struct strings dpkg_list(struct store *store, const char *file) {
    const char *path = path_join(store->arena, store_rooted(store, dpkg_lists), file);
    return strings_words(store->arena, read_record(store, path), "\n");
}

static void remove_from_root(struct store *store, const struct strings *files) {
    for (size_t i = 0; i < files->count; i++)
        remove_recorded(store, store_rooted(store, "/"), files->items[i]);
}

// The list of a package that can be installed for several machines at once is NAME:ARCH.list.
static void remove_debs(struct store *store, const struct strings *names,
                        const char *architecture) {
    for (size_t i = 0; i < 2 * names->count; i++) {
        struct strings files =
            dpkg_list(store, arena_printf(store->arena, "%s%s%s.list", names->items[i / 2],
                                          i % 2 ? ":" : "", i % 2 ? architecture : ""));
        remove_from_root(store, &files);
    }
}

// An rpm leaves its namesake for another machine installed.
static const char *remove_rpms(struct store *store, const struct strings *names,
                               const char *architecture) {
    const char *failure = NULL, *format[] = {"--qf", "[%{=ARCH} %{FILENAMES}\n]"};
    struct strings lines =
        rpm_database_query(store, &(struct strings){format, 2, 2}, names, &failure);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *file = strstr(line, " /");
        const char *own = arena_copy(store->arena, line, strcspn(line, " "));
        if (file && (string_equal(own, architecture) || string_equal(own, "noarch") ||
                     string_equal(architecture, "noarch")))
            remove_recorded(store, store_rooted(store, "/"), file + 1);
    }
    return failure;
}

const char *old_release_remove(struct store *store, const struct installable *package,
                               const char *place) {
    if (!package->name)
        return NULL;
    struct strings names = {0};
    strings_add(store->arena, &names, package->name);
    for (size_t i = 0; i < package->supersedes.count; i++)
        strings_add(store->arena, &names, package->supersedes.items[i]);
    if (package->kind == PACKAGE_RPM)
        return remove_rpms(store, &names, package->architecture);
    if (package->kind == PACKAGE_WHEEL)
        remove_wheel(store, package->name, place);
    else if (package->kind == PACKAGE_DEB || package->kind == PACKAGE_STAGE)
        remove_debs(store, &names, package->architecture);
    else
        remove_conda(store, package->name, place);
    return NULL;
}

// The overwritten binaries. `owned` gets those that a package lists.
struct overwritten {
    struct map places, names, owned;
};

static bool lists_overwritten(struct store *store, struct overwritten *binaries,
                              const struct strings *files) {
    bool lists = false;
    for (size_t i = 0; i < files->count; i++) {
        const char *place = map_get(&binaries->names, path_name(files->items[i]))
                                ? recorded_place(store, store_rooted(store, files->items[i]))
                                : NULL;
        if (place && map_get(&binaries->places, place))
            lists = map_add(store->arena, &binaries->owned, place, place);
    }
    return lists;
}

static void remove_owning_debs(struct store *store, struct overwritten *binaries) {
    struct strings lists = store_list(store, store_rooted(store, dpkg_lists));
    for (size_t i = 0; i < lists.count; i++) {
        struct strings files = string_ends(lists.items[i], ".list")
                                   ? dpkg_list(store, lists.items[i])
                                   : (struct strings){0};
        if (lists_overwritten(store, binaries, &files))
            remove_from_root(store, &files);
    }
}

static const char *remove_owning_rpms(struct store *store, struct overwritten *binaries,
                                      const struct strings *places) {
    struct arena *arena = store->arena;
    const char *failure = NULL, *owner[] = {"-f", "--qf", "%{NAME}.%{ARCH}\n"}, *list[] = {"-l"};
    struct strings paths = {0}, names = {0};
    for (size_t i = 0; i < places->count && i < MOST_ASKED_OF_RPM; i++)
        if (!store->sysroot || path_within(places->items[i], store->sysroot))
            strings_add(arena, &paths,
                        places->items[i] + (store->sysroot ? strlen(store->sysroot) : 0));
    struct strings lines =
        rpm_database_query(store, &(struct strings){owner, 3, 3}, &paths, &failure);
    for (size_t i = 0; i < lines.count; i++)
        if (!strchr(lines.items[i], ' ')) // else it says that the file has no owner
            strings_add_once(arena, &names, lines.items[i]);
    struct strings files =
        rpm_database_query(store, &(struct strings){list, 1, 1}, &names, &failure);
    if (lists_overwritten(store, binaries, &files))
        remove_from_root(store, &files);
    return failure;
}

const char *old_release_remove_owners(struct store *store, const struct strings *overwritten) {
    struct arena *arena = store->arena;
    struct overwritten binaries = {0};
    for (size_t i = 0; i < overwritten->count; i++) {
        const char *place = overwritten->items[i];
        map_add(arena, &binaries.places, place, place);
        map_add(arena, &binaries.names, path_name(place), place);
    }
    if (!overwritten->count)
        return NULL;
    remove_owning_debs(store, &binaries);
    const char *failure = remove_owning_rpms(store, &binaries, overwritten);
    for (size_t i = 0; i < overwritten->count; i++)
        if (!map_get(&binaries.owned, overwritten->items[i]))
            strings_add_once(arena, &store->overlay.unrecorded,
                             target_home_of(arena, overwritten->items[i]));
    return failure;
}
