#include "package/stage.h"

#include "common/path.h"
#include "common/textfile.h"
#include "package/formats.h"
#include "read/scan.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum {
    LARGEST_CONTROL_FILE = 1 << 20
};

bool stage_is_destdir(const struct store *store, const char *folder) {
    static const char of_a_root[] =
        "usr opt etc var srv run boot home bin sbin lib lib32 lib64 DEBIAN";
    struct arena *arena = store->arena;
    if (!path_is_folder(path_join(arena, folder, "usr")) &&
        !path_is_folder(path_join(arena, folder, "opt")))
        return false;
    const char *real = path_real(arena, folder);
    struct strings names = {0};
    if (!real || string_equal(real, "/") || (store->sysroot && path_within(real, store->sysroot)) ||
        !path_list(arena, folder, &names))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (path_is_folder(path_join(arena, folder, names.items[i]))
                ? !string_among(names.items[i], of_a_root)
                : scan_name_is_library(names.items[i]))
            return false;
    return true;
}

static void read_control_files(struct arena *arena, struct installable *package,
                               const char *folder) {
    static const char *const names[] = {"control", "triggers", "postinst"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *error = NULL;
        const char *text =
            textfile_read(arena, path_join(arena, folder, names[i]), LARGEST_CONTROL_FILE, &error);
        struct content *content = ARENA_NEW(arena, struct content, 1);
        *content = (struct content){.bytes = (const void *)text, .size = text ? strlen(text) : 0};
        if (text)
            LIST_PUSH(arena, &package->control,
                      (struct packed_file){.name = names[i], .content = content});
    }
    deb_describe(arena, package);
}

// False, with errno, if it cannot be read.
static bool add_staged_entry(struct arena *arena, struct installable *package, const char *name,
                             struct strings *folders) {
    static struct content unread; // a staged file is opened where it lies
    const char *path = path_join(arena, package->path, name);
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
    char link[PATH_MAX];
    ssize_t length = S_ISLNK(status.st_mode) ? readlink(path, link, sizeof link) : 0;
    if (length > 0)
        LIST_PUSH(
            arena, &package->files,
            (struct packed_file){.name = name, .link = arena_copy(arena, link, (size_t)length)});
    else if (S_ISDIR(status.st_mode) && string_equal(name, "DEBIAN"))
        read_control_files(arena, package, path);
    else if (S_ISDIR(status.st_mode))
        strings_add(arena, folders, name);
    else if (S_ISREG(status.st_mode) || scan_name_is_library(path_name(name)))
        LIST_PUSH(arena, &package->files, (struct packed_file){.name = name, .content = &unread});
    return length >= 0;
}

const char *stage_read(struct arena *arena, struct installable *package) {
    struct strings folders = {0}, names = {0};
    strings_add(arena, &folders, "");
    for (size_t f = 0; f < folders.count; f++) {
        const char *folder = path_join(arena, package->path, folders.items[f]);
        bool readable = path_list(arena, folder, &names);
        for (size_t i = 0; readable && i < names.count; i++)
            readable = add_staged_entry(
                arena, package, path_join(arena, folders.items[f], names.items[i]), &folders);
        if (!readable && !f)
            return arena_string(arena, strerror(errno));
        if (!readable)
            strings_add(arena, &package->unreadable, folder);
    }
    return NULL;
}
