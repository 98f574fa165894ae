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

// `path` leads through no link. NULL with errno EINVAL if it is no link itself, as for readlink.
static const char *read_link(const struct store *store, const char *path) {
    const struct member *member = overlay_find(&store->overlay, path);
    char target[PATH_MAX];
    errno = EINVAL;
    if (member)
        return member->link;
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? arena_copy(store->arena, target, (size_t)length) : NULL;
}

const char *store_trace(const struct store *store, const char *path, struct trail *trail) {
    note_visit(store, path);
    bool inside = store->sysroot && path_within(path, store->sysroot);
    if (!inside && !store->overlay.members.count)
        return path;
    struct text done = {.arena = store->arena};
    text_add(&done, inside ? store->sysroot : "");
    size_t floor = done.length;
    const char *rest = inside ? path + floor : path_absolute(store->arena, path);
    for (int links = 0; *(rest += strspn(rest, "/"));) {
        const char *name = arena_copy(store->arena, rest, strcspn(rest, "/"));
        rest += strlen(name);
        if (string_equal(name, ".."))
            drop_last_component(&done, floor);
        if (string_equal(name, ".") || string_equal(name, ".."))
            continue;
        const struct member *folder = overlay_find(&store->overlay, done.bytes);
        text_printf(&done, "/%s", name);
        const struct member *member = overlay_find(&store->overlay, done.bytes);
        if (member ? member->is_removed : folder && folder->replaces_folder) {
            errno = ENOENT;
            return NULL;
        }
        const char *target = read_link(store, done.bytes);
        if (!target && errno != EINVAL)
            return done.bytes; // the kernel will refuse it for the same reason
        if (!target)
            continue;
        if (++links > STORE_MAX_LINKS) {
            errno = ELOOP;
            return NULL;
        }
        if (trail && member)
            *trail = (struct trail){.through_member = true};
        else if (trail && !trail->host_link)
            trail->host_link = arena_string(store->arena, done.bytes);
        drop_last_component(&done, floor);
        if (target[0] == '/')
            text_truncate(&done, floor);
        rest = arena_printf(store->arena, "%s/%s", target, rest);
    }
    return done.length ? done.bytes : "/";
}

const char *store_confine(const struct store *store, const char *path) {
    return store_trace(store, path, NULL);
}

const struct member *store_member(const struct store *store, const char *path) {
    const struct member *member = store->overlay.members.count
                                      ? overlay_find(&store->overlay, store_confine(store, path))
                                      : NULL;
    return member && member->content ? member : NULL;
}

const char *store_real_path(const struct store *store, const char *path) {
    path = store_confine(store, path);
    return path && !overlay_find(&store->overlay, path) ? path_real(store->arena, path) : path;
}

bool store_is_folder(const struct store *store, const char *path) {
    path = store_confine(store, path);
    const struct member *member = overlay_find(&store->overlay, path);
    return member ? !member->content : path && path_is_folder(path);
}

// With the links followed that lead to its folder.
static const char *confine_folder(const struct store *store, const char *path) {
    const char *folder = store_confine(store, path_folder(store->arena, path));
    return folder ? path_join(store->arena, folder, path_name(path)) : NULL;
}

const struct member *store_entry(const struct store *store, const char *path) {
    return store->overlay.members.count ? overlay_find(&store->overlay, confine_folder(store, path))
                                        : NULL;
}

const char *store_link(const struct store *store, const char *path) {
    if (store->sysroot || store->overlay.members.count)
        path = confine_folder(store, path);
    return path ? read_link(store, path) : NULL;
}

const char *store_shown(const struct store *store, const char *path) {
    if (!path || !store->overlay.members.count)
        return path;
    const struct member *member = overlay_find(&store->overlay, store_confine(store, path));
    if (!member)
        member = store_entry(store, path);
    return member && member->shown ? member->shown : path;
}

const char *store_text(const struct store *store, const char *path) {
    const char *error = NULL, *text = NULL;
    path = store_confine(store, path);
    const struct member *member = overlay_find(&store->overlay, path);
    if (member && member->source)
        text = textfile_read(store->arena, member->source, TEXT_FILE_LIMIT, &error);
    else if (member && member->content && member->content->size <= TEXT_FILE_LIMIT)
        text = textfile_decode(store->arena, member->content->bytes, member->content->size, &error);
    else if (path && !member)
        text = textfile_read(store->arena, path, TEXT_FILE_LIMIT, &error);
    return text ? text : "";
}

struct strings store_list(const struct store *store, const char *folder) {
    struct strings names = {0}, merged = {0};
    folder = store_confine(store, folder);
    const struct member *member = overlay_find(&store->overlay, folder);
    if (folder && !(member && member->replaces_folder))
        path_list(store->arena, folder, &names);
    if (!member)
        return names;
    for (size_t i = 0; i < member->names.count; i++)
        strings_add(store->arena, &names, member->names.items[i]);
    strings_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        if (!i || !string_equal(names.items[i], names.items[i - 1]))
            strings_add(store->arena, &merged, names.items[i]);
    return merged;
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

static struct object *open_member(struct store *store, struct content *content) {
    if (!content)
        return refuse_special_file(store, S_IFDIR);
    if (!content->object) {
        content->object = object_parse(store->arena, content->bytes, content->size);
        object_audit(content->object);
    }
    return content->object;
}

struct object *store_open(struct store *store, const char *path) {
    struct stat status;
    path = store_confine(store, path);
    const struct member *member = overlay_find(&store->overlay, path);
    if (member && !member->source)
        return open_member(store, member->content);
    path = member ? member->source : path;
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
