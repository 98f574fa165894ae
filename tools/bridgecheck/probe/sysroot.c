#include "probe/sysroot.h"

#include "common/path.h"
#include "probe/job.h"
#include "probe/link_files.h"
#include "probe/pattern.h"
#include "read/store.h"

bool sysroot_holds(struct arena *arena, const char *root, const char *path) {
    const char *real = path_real(arena, path);
    return path_within(real ? real : path_normal(arena, path), root);
}

const char *sysroot_place(struct arena *arena, const char *root, const char *path) {
    if (!sysroot_holds(arena, root, path) && !path_within(path, root))
        path = path_join(arena, root, path);
    // The linker would follow an absolute link out of the root. Other links keep their names.
    const char *confined = store_confine(&(struct store){.arena = arena, .sysroot = root}, path);
    return !confined || string_equal(path_real(arena, path), confined) ? path : confined;
}

// A library's files in one folder, best first. A host that only runs programs has libz.so.1 and no
// libz.so.
static struct strings names_in_folder(struct arena *arena, const char *folder, const char *name) {
    struct strings names = {0}, listed = {0};
    if (pattern_matches(name, "\\.(a|so[.0-9]*)$")) {
        strings_add(arena, &names, name);
        return names;
    }
    const char *shared = arena_printf(arena, "lib%s.so", name);
    strings_add(arena, &names, shared);
    path_list(arena, folder, &listed);
    for (size_t digits = 1; digits <= 2; digits++)
        for (size_t i = listed.count; i-- > 0;)
            if (string_starts(listed.items[i], shared) &&
                strlen(listed.items[i]) == strlen(shared) + 1 + digits &&
                pattern_matches(listed.items[i] + strlen(shared), "^\\.[0-9]+$"))
                strings_add(arena, &names, listed.items[i]);
    strings_add(arena, &names, arena_printf(arena, "lib%s.a", name));
    return names;
}

static const char *find_in_sysroot(struct arena *arena, const char *root, const char *item,
                                   const struct strings *folders) {
    const char *name = pattern_group(arena, item, "^(-l:?)?(.*)", 2);
    struct strings names = {0};
    for (size_t f = 0; f < folders->count; f++) {
        names = names_in_folder(arena, folders->items[f], name);
        for (size_t n = 0; n < names.count; n++) {
            const char *file =
                sysroot_place(arena, root, path_join(arena, folders->items[f], names.items[n]));
            if (link_file_kind(file) != LINK_FILE_OTHER)
                return file;
        }
    }
    return arena_printf(arena, "%s/usr/lib/%s", root, names.count ? names.items[0] : name);
}

// Sets `libraries` and `folders` to paths of this machine. Targets and flags stay as they are.
void job_place_in_sysroot(struct job *job) {
    struct arena *arena = job->arena;
    const struct request *request = &job->request;
    const char *root = request_value(request, "root");
    struct strings folders = request_list(request, "runtime-folders");
    for (size_t i = 0; i < folders.count; i++)
        folders.items[i] = sysroot_place(arena, root, folders.items[i]);
    job_set(job, "folders", strings_join(arena, &folders, ";"));

    const char *usual[] = {"local/lib", path_join(arena, "lib", request_value(request, "triplet")),
                           "lib64", "lib"};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        strings_add(arena, &folders, arena_printf(arena, "%s/usr/%s", root, usual[i]));
        strings_add(arena, &folders, path_join(arena, root, usual[i]));
    }
    struct strings items = request_list(request, "libraries");
    struct strings targets = request_values(request, "target");
    for (size_t i = 0; i < items.count; i++)
        if (*items.items[i] == '/')
            items.items[i] = sysroot_place(arena, root, items.items[i]);
        else if (!strings_contain(&targets, items.items[i]) &&
                 !pattern_matches(items.items[i], "^(-[^l]|\\$<)|::"))
            items.items[i] = find_in_sysroot(arena, root, items.items[i], &folders);
    job_set(job, "libraries", strings_join(arena, &items, ";"));
}
