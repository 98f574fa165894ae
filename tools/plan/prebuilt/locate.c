#include "plan/prebuilt/locate.h"

#include "common/path.h"
#include "plan/record.h"

#include <glob.h>
#include <unistd.h>

// What matches each of the space-separated patterns in turn. The folder's name is taken literally.
static struct strings paths_matching(struct arena *arena, const char *folder,
                                     const char *patterns) {
    struct text literal = {.arena = arena};
    for (const char *at = folder; *at; at++)
        text_printf(&literal, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    struct strings each = strings_words(arena, patterns, " "), paths = {0};
    for (size_t i = 0; i < each.count; i++) {
        glob_t found = {0};
        if (glob(path_join(arena, text_string(&literal), each.items[i]), 0, NULL, &found) == 0)
            for (size_t j = 0; j < found.gl_pathc; j++)
                strings_add(arena, &paths, arena_string(arena, found.gl_pathv[j]));
        globfree(&found);
    }
    return paths;
}

// True of x.so and x.so.0.3, and false of x.so.rejected.
static bool has_library_suffix(const char *path) {
    const char *version = strstr(path_name(path), ".so") + strlen(".so");
    return version[strspn(version, ".0123456789")] == '\0';
}

static void add_libraries_in(struct arena *arena, struct strings *libraries, const char *folder) {
    struct strings found =
        paths_matching(arena, folder,
                       "libixbridge.so* lib/libixbridge.so* lib64/libixbridge.so* "
                       "lib/*-linux-*/libixbridge.so* ix_full_bridge*.so ix_moe_bridge*.so");
    for (size_t i = 0; i < found.count; i++) {
        const char *real = path_real(arena, found.items[i]);
        if (has_library_suffix(found.items[i]))
            strings_add_once(arena, libraries, real ? real : found.items[i]);
    }
}

struct strings locate_libraries(struct arena *arena, const char *given, const char *ours,
                                struct strings *watched) {
    struct strings libraries = {0};
    strings_add_once(arena, watched, given);
    if (!path_is_folder(given)) {
        if (access(given, F_OK) == 0)
            strings_add(arena, &libraries, given);
        return libraries;
    }
    add_libraries_in(arena, &libraries, given);
    struct strings architectures = record_words(arena, ours, "arch");
    for (size_t i = 0; i < architectures.count; i++)
        add_libraries_in(arena, &libraries,
                         arena_printf(arena, "%s/corex-%s-%s", given,
                                      record_text(arena, ours, "corex"), architectures.items[i]));
    struct strings builds = paths_matching(arena, given, "corex-*");
    for (size_t i = builds.count; i-- > 0;) {
        strings_add_once(arena, watched, builds.items[i]);
        add_libraries_in(arena, &libraries, builds.items[i]);
    }
    for (size_t i = 0; i < libraries.count; i++)
        strings_add_once(arena, watched, libraries.items[i]);
    return libraries;
}

const char *locate_module(struct arena *arena, const char *library, const char *name) {
    const char *real = path_real(arena, library);
    struct strings folders =
        paths_matching(arena, path_folder(arena, real ? real : library),
                       ". ixbridge python/ixbridge ../python/ixbridge python3*/*-packages/ixbridge "
                       "../python3*/*-packages/ixbridge ../lib/python3*/*-packages/ixbridge");
    for (size_t i = 0; i < folders.count; i++) {
        const char *module = path_normal(arena, path_join(arena, folders.items[i], name));
        if (access(module, F_OK) == 0)
            return module;
    }
    return NULL;
}
