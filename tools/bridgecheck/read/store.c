#include "read/store.h"

#include "common/path.h"
#include "common/textfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    TEXT_FILE_LIMIT = 1 << 20
};

const char *store_rooted(const struct store *store, const char *path) {
    if (!store->sysroot || *path != '/')
        return path;
    return path_join(store->arena, store->sysroot, path);
}

static void drop_last_component(struct text *path, size_t floor) {
    size_t slash = (size_t)(path_name(text_string(path)) - text_string(path)) - 1;
    if (path->length > floor)
        text_truncate(path, slash);
}

static void note_visit(const struct store *store, const char *path) {
    struct visits *visits = store->visits;
    if (!visits || map_get(&visits->seen, path))
        return;
    path = arena_string(store->arena, path);
    map_add(store->arena, &visits->seen, path, path);
    strings_add(store->arena, &visits->paths, path);
}

const char *store_confine(const struct store *store, const char *path) {
    note_visit(store, path);
    if (!store->sysroot || !path_within(path, store->sysroot))
        return path;
    struct text done = {.arena = store->arena};
    text_add(&done, store->sysroot);
    size_t floor = done.length;
    const char *rest = path + floor;
    for (int links = 0; *(rest += strspn(rest, "/"));) {
        const char *name = arena_copy(store->arena, rest, strcspn(rest, "/"));
        rest += strlen(name);
        if (string_equal(name, ".."))
            drop_last_component(&done, floor);
        if (string_among(name, ". .."))
            continue;
        text_printf(&done, "/%s", name);
        char target[PATH_MAX];
        ssize_t length = readlink(done.bytes, target, sizeof target);
        if (length < 0 && errno != EINVAL)
            return done.bytes; // the kernel will refuse it for the same reason
        if (length <= 0)
            continue;
        if (++links > STORE_MAX_LINKS) {
            errno = ELOOP;
            return NULL;
        }
        drop_last_component(&done, floor);
        if (target[0] == '/')
            text_truncate(&done, floor);
        rest = arena_printf(store->arena, "%.*s/%s", (int)length, target, rest);
    }
    return done.bytes;
}

const char *store_real_path(const struct store *store, const char *path) {
    path = store_confine(store, path);
    return path ? path_real(store->arena, path) : NULL;
}

bool store_is_folder(const struct store *store, const char *path) {
    path = store_confine(store, path);
    return path && path_is_folder(path);
}

const char *store_text(const struct store *store, const char *path) {
    const char *error = NULL;
    path = store_confine(store, path);
    const char *text = path ? textfile_read(store->arena, path, TEXT_FILE_LIMIT, &error) : NULL;
    return text ? text : "";
}

struct strings store_list(const struct store *store, const char *folder) {
    struct strings names = {0};
    folder = store_confine(store, folder);
    if (folder)
        path_list(store->arena, folder, &names);
    return names;
}

// Opening a FIFO can block, and opening a device can act on it.
static struct object *refuse_special_file(struct store *store, mode_t mode) {
    const char *kind = S_ISDIR(mode)    ? "a folder"
                       : S_ISFIFO(mode) ? "a FIFO"
                       : S_ISSOCK(mode) ? "a socket"
                                        : "a device";
    struct object *object = ARENA_NEW(store->arena, struct object, 1);
    object->defect.cause = "not-elf";
    object->defect.detail = arena_printf(store->arena, "is %s, not a regular file", kind);
    return object;
}

static struct object *map_file(struct store *store, const char *path, const struct stat *status) {
    size_t size = (size_t)status->st_size;
    if (!size)
        return object_parse(store->arena, "", 0);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    int error = errno;
    struct statvfs mount;
    bool noexec = !store->lookups_only && fstatvfs(fd, &mount) == 0 && (mount.f_flag & ST_NOEXEC);
    close(fd);
    if (bytes == MAP_FAILED && error == ENOMEM)
        arena_exhausted();
    errno = error;
    if (bytes == MAP_FAILED)
        return NULL;
    LIST_PUSH(store->arena, &store->mapped,
              (struct mapping){arena_string(store->arena, path), bytes, size, status->st_mtim});
    struct object *object = object_parse(store->arena, bytes, size);
    object->on_noexec_mount = noexec;
    if (!store->lookups_only)
        object_audit(object);
    if (object->defect.cause) {
        store->mapped.count--;
        munmap(bytes, size);
    }
    return object;
}

struct object *store_open(struct store *store, const char *path) {
    struct stat status;
    path = store_confine(store, path);
    if (!path || stat(path, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode))
        return refuse_special_file(store, status.st_mode);
    char identity[sizeof "ffffffffffffffff:ffffffffffffffff"];
    snprintf(identity, sizeof identity, "%llx:%llx", (unsigned long long)status.st_dev,
             (unsigned long long)status.st_ino);
    struct object *object = map_get(&store->by_identity, identity);
    if (!object && (object = map_file(store, path, &status)))
        map_add(store->arena, &store->by_identity, arena_string(store->arena, identity), object);
    return object;
}

const char *store_changed_file(const struct store *store, const void *address) {
    for (size_t i = 0; i < store->mapped.count; i++) {
        const struct mapping *file = &store->mapped.items[i];
        struct stat now;
        if ((uintptr_t)address - (uintptr_t)file->bytes < file->size ||
            (stat(file->path, &now) == 0 &&
             ((size_t)now.st_size != file->size || now.st_mtim.tv_sec != file->modified.tv_sec ||
              now.st_mtim.tv_nsec != file->modified.tv_nsec)))
            return file->path;
    }
    return NULL;
}

void store_close(struct store *store) {
    for (size_t i = 0; i < store->mapped.count; i++)
        munmap(store->mapped.items[i].bytes, store->mapped.items[i].size);
    *store = (struct store){.arena = store->arena, .sysroot = store->sysroot};
}
