#include "resolve/torch.h"

#include "common/path.h"
#include "resolve/python.h"
#include "resolve/site.h"

#include <fnmatch.h>

static const char *find_extension(const struct system *system, const char *package) {
    int minor = system->python ? system->python->minor : 0;
    struct strings names = store_list(system->store, package);
    for (size_t i = 0; i < names.count; i++) {
        int tagged = python_tagged_minor(names.items[i]);
        if (string_starts(names.items[i], "_C.") && string_ends(names.items[i], ".so") &&
            (!minor || !tagged || tagged == minor))
            return path_join(system->store->arena, package, names.items[i]);
    }
    return NULL;
}

bool torch_ships(const char *library) {
    return fnmatch("lib@(c10?(_cuda|_hip|_xpu)|shm|torch?(_cpu|_cuda|_cuda_*|_hip|_xpu|_python|"
                   "_global_deps)).so*",
                   path_name(library), FNM_EXTMATCH) == 0;
}

static bool is_torchs_own(struct arena *arena, const char *path) {
    const char *folder = path_folder(arena, path_normal(arena, path));
    return torch_ships(path) || string_ends(folder, "/torch/lib") ||
           (string_ends(folder, "/torch") && string_starts(path_name(path), "_C."));
}

bool torch_find(struct system *system, struct library file, bool hosted,
                struct torch_files *torch) {
    struct store *store = system->store;
    if (system->before_torch || is_torchs_own(store->arena, file.path))
        return false;
    struct strings folders = site_folders(system, file.path, hosted);
    for (size_t i = 0; i < folders.count; i++) {
        const char *package = path_join(store->arena, folders.items[i], "torch");
        const char *extension = find_extension(system, package);
        if (!extension)
            continue;
        const char *global = path_join(store->arena, package, "lib/libtorch_global_deps.so");
        *torch = (struct torch_files){package, store_open(store, global) ? global : NULL, extension,
                                      folders};
        return store_open(store, extension) != file.object;
    }
    return false;
}

struct strings torch_wheel_folders(const struct store *store, const struct torch_files *torch) {
    struct arena *arena = store->arena;
    struct strings folders = {0};
    if (!strstr(store_text(store, path_join(arena, torch->package, "__init__.py")),
                TORCH_WHEELS_WORD))
        return folders;
    for (size_t i = 0; i < torch->search_path.count; i++) {
        const char *nvidia = path_join(arena, torch->search_path.items[i], "nvidia");
        struct strings wheels = store_list(store, nvidia);
        for (size_t w = 0; w < wheels.count; w++)
            strings_add(arena, &folders, arena_printf(arena, "%s/%s/lib", nvidia, wheels.items[w]));
        // This one wheel lies outside the nvidia package.
        strings_add(arena, &folders,
                    path_join(arena, torch->search_path.items[i], "cusparselt/lib"));
    }
    return folders;
}

const char *torch_version(const struct store *store, const char *package) {
    const char *text = store_text(store, path_join(store->arena, package, "version.py"));
    struct strings lines = strings_split(store->arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *quote = strpbrk(lines.items[i], "'\"");
        if (quote && string_starts(lines.items[i], "__version__"))
            return arena_copy(store->arena, quote + 1, strcspn(quote + 1, "'\""));
    }
    return NULL;
}
