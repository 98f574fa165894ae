#include "common/path.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(struct arena *arena, const char *folder, const char *name) {
    bool needs_slash = *folder && !string_ends(folder, "/") && *name != '/';
    // Each search joins a name to every folder on its path, and printf would be most of that work.
    char *path = arena_array(arena, strlen(folder) + needs_slash + strlen(name) + 1, 1);
    stpcpy(stpcpy(stpcpy(path, folder), needs_slash ? "/" : ""), name);
    return path;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : arena_copy(arena, path, (size_t)(slash - path));
}

const char *path_absolute(struct arena *arena, const char *path) {
    char here[PATH_MAX];
    if (*path == '/' || !getcwd(here, sizeof here))
        return path;
    return path_join(arena, here, string_starts(path, "./") ? path + 2 : path);
}

const char *path_real(struct arena *arena, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real))
        return arena_string(arena, real);
    if (errno == ENOMEM)
        arena_exhausted();
    return NULL;
}

const char *path_normal(struct arena *arena, const char *path) {
    struct strings parts = strings_split(arena, path_absolute(arena, path), "/"), kept = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (string_equal(parts.items[i], ".."))
            kept.count -= kept.count > 0;
        else if (*parts.items[i] && !string_equal(parts.items[i], "."))
            strings_add(arena, &kept, parts.items[i]);
    }
    return arena_printf(arena, "/%s", strings_join(arena, &kept, "/"));
}

bool path_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

const char *path_relative(struct arena *arena, const char *folder, const char *path) {
    struct strings from = strings_words(arena, path_normal(arena, folder), "/");
    struct strings to = strings_words(arena, path_normal(arena, path), "/"), way = {0};
    size_t shared = 0;
    while (shared < from.count && shared < to.count &&
           string_equal(from.items[shared], to.items[shared]))
        shared++;
    for (size_t i = shared; i < from.count; i++)
        strings_add(arena, &way, "..");
    for (size_t i = shared; i < to.count; i++)
        strings_add(arena, &way, to.items[i]);
    return strings_join(arena, &way, "/");
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_list(struct arena *arena, const char *folder, struct strings *names) {
    *names = (struct strings){0};
    DIR *listing = opendir(folder);
    if (!listing && errno == ENOMEM)
        arena_exhausted();
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!string_equal(entry->d_name, ".") && !string_equal(entry->d_name, ".."))
            strings_add(arena, names, arena_string(arena, entry->d_name));
    closedir(listing);
    strings_sort(names);
    return true;
}

static bool is_program(const char *path) {
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

const char *path_of_program(struct arena *arena, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    struct strings folders = strings_split(arena, search ? search : "/usr/bin:/bin", ":");
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = path_join(arena, *folders.items[i] ? folders.items[i] : ".", name);
        if (is_program(path))
            return path;
    }
    return NULL;
}
