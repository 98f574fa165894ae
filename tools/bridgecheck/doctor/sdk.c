#include "doctor/sdk.h"

#include "common/path.h"
#include "common/textfile.h"
#include "doctor/rules.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define DOTTED_NUMBER "([0-9]+(\\.[0-9]+)+)"

enum {
    RELEASE_FILE_LIMIT = 1 << 20
};

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static const char *root_fault(struct arena *arena, const char *root) {
    if (is_link(root) && access(root, F_OK) != 0)
        return "is a link to nothing";
    if (!path_is_folder(root))
        return "is not a folder";
    bool marked = rule_file(arena, root, "marks"), runs = rule_file(arena, root, "runtime");
    if (!marked && !runs)
        return "is hollow: it has no libcudart and none of CoreX's own files";
    if (!marked)
        return "is another vendor's CUDA toolkit: it has none of CoreX's own files";
    if (!runs)
        return "holds only the driver or a part of the SDK: it has no libcudart";
    if (!rule_file(arena, root, "headers"))
        return "holds only the runtime: it has no include/cuda_runtime.h";
    return NULL;
}

static const char *root_version(struct arena *arena, const char *root) {
    const char *error, *file = rule_file(arena, root, "release_file");
    const char *text = file ? textfile_read(arena, file, RELEASE_FILE_LIMIT, &error) : NULL;
    const char *version = text ? doctor_capture(arena, "corex[^0-9]*" DOTTED_NUMBER, text) : NULL;
    if (!version)
        version = doctor_capture(arena, "-" DOTTED_NUMBER, path_name(root));
    return version || !text ? version : doctor_capture(arena, DOTTED_NUMBER, text);
}

// An absolute link in a sysroot means a place inside it.
static const char *resolve_root(struct arena *arena, const char *folder, const char *sysroot) {
    char target[PATH_MAX] = "";
    if (sysroot && path_within(folder, sysroot) &&
        readlink(folder, target, sizeof target - 1) > 0 && *target == '/') {
        const char *inside = path_real(arena, arena_printf(arena, "%s%s", sysroot, target));
        if (inside)
            return inside;
    }
    const char *real = path_real(arena, folder);
    return real ? real : folder;
}

static void add_roots_on_path(struct arena *arena, struct strings *candidates) {
    struct strings entries = strings_words(arena, rule_environment("PATH"), ":");
    struct strings programs = rule_values(arena, "path_programs");
    for (size_t i = 0; i < entries.count; i++) {
        for (size_t j = 0; j < programs.count && *entries.items[i] == '/'; j++) {
            const char *real =
                path_real(arena, path_join(arena, entries.items[i], programs.items[j]));
            const char *root = real ? path_folder(arena, path_folder(arena, real)) : NULL;
            if (root && rule_file(arena, root, "marks"))
                strings_add(arena, candidates, root);
        }
    }
}

static bool is_newer(struct arena *arena, const char *path, const char *other) {
    return strverscmp(doctor_capture(arena, "([0-9][0-9.]*)", path_name(path)),
                      doctor_capture(arena, "([0-9][0-9.]*)", path_name(other))) > 0;
}

static void add_siblings(struct arena *arena, struct strings *list, const struct strings *roots) {
    size_t first = list->count;
    for (size_t i = 0; i < roots->count; i++) {
        const char *pattern = arena_printf(arena, "%s-[0-9]*", path_name(roots->items[i]));
        struct strings siblings = rule_glob(arena, path_folder(arena, roots->items[i]), pattern);
        for (size_t j = 0; j < siblings.count; j++) {
            const char *sibling = siblings.items[j];
            size_t place = list->count;
            strings_add(arena, list, sibling);
            for (; place > first && is_newer(arena, sibling, list->items[place - 1]); place--)
                list->items[place] = list->items[place - 1];
            list->items[place] = sibling;
        }
    }
}

static struct strings usual_roots(struct arena *arena, const char *sysroot) {
    struct strings candidates = {0}, hints = rule_values(arena, "hint_variables");
    for (size_t i = 0; i < hints.count; i++) {
        if (*rule_environment(hints.items[i]))
            strings_add(arena, &candidates, rule_environment(hints.items[i]));
    }
    struct strings roots = rule_paths(arena, "roots", sysroot);
    for (size_t i = 0; i < roots.count; i++)
        strings_add(arena, &candidates, roots.items[i]);
    add_roots_on_path(arena, &candidates);
    add_siblings(arena, &candidates, &roots);
    return candidates;
}

static void add_root(struct arena *arena, struct sdk *sdk, const char *root) {
    for (size_t i = 0; i < sdk->roots.count; i++) {
        if (string_equal(sdk->roots.items[i].path, root))
            return;
    }
    LIST_PUSH(arena, &sdk->roots,
              (struct sdk_root){root, root_version(arena, root), root_fault(arena, root)});
}

static void describe_root(struct arena *arena, struct sdk *sdk, const struct sdk_root *root,
                          const char *sysroot) {
    sdk->root = root->path;
    sdk->version = root->version;
    const char *runtime = rule_file(arena, sdk->root, "runtime");
    sdk->library_dir = path_real(arena, path_folder(arena, runtime));
    sdk->compiler = rule_file(arena, sdk->root, "compiler");
    struct strings files = rule_glob(arena, sdk->library_dir, "libcuinfer.so*");
    for (size_t i = 0; i < files.count && !sdk->cuinfer; i++)
        sdk->cuinfer = rule_is_file(files.items[i]) ? files.items[i] : NULL;
    files = rule_paths(arena, "driver", sysroot);
    for (size_t i = 0; i < files.count && !sdk->driver_dir; i++)
        sdk->driver_dir = rule_is_file(files.items[i]) ? path_folder(arena, files.items[i]) : NULL;
}

struct sdk sdk_find(struct arena *arena, const struct doctor_request *request) {
    struct sdk sdk = {0};
    struct named_folder named =
        rule_named_folder(arena, "root_variables", "--corex", request->corex);
    if (named.path)
        add_root(arena, &sdk, resolve_root(arena, named.path, request->sysroot));
    struct strings usual = usual_roots(arena, request->sysroot);
    for (size_t i = 0; i < usual.count; i++) {
        const char *root = resolve_root(arena, usual.items[i], request->sysroot);
        if (access(root, F_OK) == 0 || is_link(root))
            add_root(arena, &sdk, root);
    }

    struct text faults = {.arena = arena};
    for (size_t i = 0; i < (named.path ? 1 : sdk.roots.count); i++) {
        const struct sdk_root *root = &sdk.roots.items[i];
        if (!root->fault) {
            describe_root(arena, &sdk, root, request->sysroot);
            return sdk;
        }
        text_printf(&faults, "%s %s. ", root->path, root->fault);
    }
    if (named.path)
        sdk.reason = arena_printf(
            arena, "%s%s names it, so no other was tried: correct it, or make it empty.",
            text_string(&faults), named.source);
    else
        sdk.reason =
            arena_printf(arena, "No CoreX SDK was found. %sSet CoreX_ROOT to the SDK's folder.",
                         text_string(&faults));
    return sdk;
}
