#include "read/scan.h"

#include "common/path.h"
#include "read/package_kind.h"
#include "read/skeleton.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

bool scan_name_is_library(const char *name) {
    return string_ends(name, ".so") || strstr(name, ".so.");
}

// `below` is the part of `path` under the folder that the user named. A glob must match inside that
// part, or else spell out the path from its start. So `--exclude tests` does not exclude all of
// /home/tests/stage.
static bool exclude(struct scan *scan, const char *path, const char *below) {
    int flags = FNM_PATHNAME | FNM_LEADING_DIR;
    for (size_t i = 0; i < scan->exclusions.count; i++) {
        const char *glob = scan->exclusions.items[i];
        bool matches = glob[strcspn(glob, "/*?[")] == '/'
                           ? fnmatch(glob, path, flags) == 0
                           : *glob == '*' && fnmatch(glob, below, flags) == 0;
        for (const char *tail = below; *tail && !matches; tail += strcspn(tail, "/")) {
            tail += strspn(tail, "/");
            matches = fnmatch(glob, tail, flags) == 0;
        }
        if (matches) {
            scan->excluded++;
            return true;
        }
    }
    return false;
}

static bool first_visit(struct scan *scan, const char *key) {
    if (map_get(&scan->seen, key))
        return false;
    map_add(scan->store->arena, &scan->seen, key, key);
    return true;
}

static bool uses_origin(const struct object *object) {
    const char *list = object->runpath ? object->runpath : object->rpath;
    bool uses = list && strstr(list, "ORIGIN");
    for (size_t i = 0; !uses && i < object->needed.count; i++)
        uses = strstr(object->needed.items[i], "ORIGIN");
    return uses;
}

static const char *origin_key(const struct scan *scan, struct library library) {
    struct arena *arena = scan->store->arena;
    const char *real = store_real_path(scan->store, library.path);
    return arena_printf(arena, "%p %s", (void *)library.object,
                        real ? path_folder(arena, real) : "");
}

// Following links is slow, so the folders are compared only once a file has a second name.
static bool has_new_origin(struct scan *scan, struct library library, const char *first_path) {
    if (!scan->each_origin || library.object->defect.cause || !uses_origin(library.object))
        return false;
    first_visit(scan, origin_key(scan, (struct library){first_path, library.object}));
    return first_visit(scan, origin_key(scan, library));
}

static void record_once(struct scan *scan, struct libraries *list, struct library library) {
    struct arena *arena = scan->store->arena;
    const char *key = arena_printf(arena, "%p", (void *)library.object);
    const char *first_path = map_get(&scan->seen, key);
    scan->met++;
    map_add(arena, &scan->seen, key, library.path);
    if (!first_path || has_new_origin(scan, library, first_path))
        LIST_PUSH(arena, list, library);
    else if (list == &scan->sound)
        LIST_PUSH(arena, &scan->aliases, library);
}

static void pass_over(struct scan *scan, const char *path) {
    scan->passed_over++;
    if (package_kind_of(path))
        strings_add(scan->store->arena, &scan->packages, path);
}

// Narrower than scan_name_is_library, which libx.so.1-gdb.py and the manual's ld.so.8 pass.
static bool must_be_library(const char *name) {
    return string_ends(name, ".so") || fnmatch("lib*.so+(.+([0-9]))", name, FNM_EXTMATCH) == 0;
}

// A linker script and a file of debug information rightly have a library's name.
static struct libraries *list_for_bad_file(struct scan *scan, const struct object *object,
                                           const char *name) {
    if (string_equal(object->defect.cause, "linker-script") || object->is_debug_information)
        return NULL;
    if (string_among(object->defect.cause, "not-elf broken-link"))
        return must_be_library(name) ? &scan->impostors : NULL;
    bool cut_short = object->has_header && string_equal(object->defect.cause, "truncated");
    return cut_short || scan_name_is_library(name) ? &scan->damaged : NULL;
}

static struct object *broken_link(struct arena *arena, int error) {
    struct object *object = ARENA_NEW(arena, struct object, 1);
    object->defect =
        (struct defect){"broken-link", error == ELOOP ? "is a link that leads in a loop"
                                                      : "is a link to a file that does not exist"};
    return object;
}

static void visit_file(struct scan *scan, const char *path) {
    struct library file = {path, store_open(scan->store, path)};
    const char *name = path_name(path);
    if (!file.object && errno == EACCES && scan_name_is_library(name)) {
        strings_add(scan->store->arena, &scan->unreadable, path);
        return;
    }
    if (file.object && string_equal(file.object->defect.cause, SKELETON_LEFT_OUT)) {
        scan->left_out++;
        return;
    }
    if (!file.object && (errno == ENOENT || errno == ELOOP || errno == ENOTDIR))
        file.object = broken_link(scan->store->arena, errno);
    struct libraries *list = !file.object ? NULL
                             : file.object->defect.cause
                                 ? list_for_bad_file(scan, file.object, name)
                             : file.object->is_program ? &scan->programs
                                                       : &scan->sound;
    if (list)
        record_once(scan, list, file);
    else
        pass_over(scan, path);
}

struct walk {
    const char *top;
    struct strings paths, links;
};

// Most files of a tree are no binaries. Four bytes tell that at a fraction of a mapping's cost.
static bool is_plain_data(int folder, const char *name) {
    if (scan_name_is_library(path_name(name)))
        return false;
    char magic[SELFMAG] = "";
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t count = read(fd, magic, sizeof magic);
    close(fd);
    return count >= 0 && memcmp(magic, ELFMAG, SELFMAG) != 0;
}

static bool list_folder(struct scan *scan, const char *folder, struct walk *walk) {
    struct arena *arena = scan->store->arena;
    const char *real = store_real_path(scan->store, folder);
    struct strings names = {0};
    scan->met += real && map_get(&scan->seen, real);
    if (!real || (first_visit(scan, real) && !path_list(arena, real, &names)))
        return false;
    if (scan->progress)
        scan->progress(scan->sound.count, folder);
    int fd = open(real, O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(arena, folder, names.items[i]);
        struct stat status;
        mode_t mode =
            fstatat(fd, names.items[i], &status, AT_SYMLINK_NOFOLLOW) ? 0 : status.st_mode;
        if (!S_ISREG(mode) || !is_plain_data(fd, names.items[i])) {
            strings_add(arena, S_ISLNK(mode) ? &walk->links : &walk->paths, path);
        } else if (!exclude(scan, path, path + strlen(walk->top))) {
            pass_over(scan, path);
        }
    }
    if (fd >= 0)
        close(fd);
    return true;
}

// Links wait until nothing else is left, so that a file is listed under its own name.
static bool walk_folder(struct scan *scan, const char *folder) {
    struct walk walk = {.top = folder};
    if (!list_folder(scan, folder, &walk))
        return false;
    for (size_t path = 0, link = 0; path < walk.paths.count || link < walk.links.count;) {
        const char *next =
            path < walk.paths.count ? walk.paths.items[path++] : walk.links.items[link++];
        if (exclude(scan, next, next + strlen(folder)))
            continue;
        if (!store_is_folder(scan->store, next))
            visit_file(scan, next);
        else if (!list_folder(scan, next, &walk))
            strings_add(scan->store->arena, &scan->unreadable, next);
    }
    return true;
}

bool scan_add(struct scan *scan, const char *path) {
    if (store_is_folder(scan->store, path))
        return walk_folder(scan, path);
    if (exclude(scan, path, path_name(path)))
        return true;
    struct library library = {path, store_open(scan->store, path)};
    if (library.object && library.object->defect.cause)
        LIST_PUSH(scan->store->arena, &scan->refused, library);
    else if (library.object)
        record_once(scan, &scan->sound, library);
    return library.object != NULL;
}

// What a sound link leads to is another member, or a file of the target system.
static void visit_member_link(struct scan *scan, const char *path, const char *target) {
    struct arena *arena = scan->store->arena;
    if (!scan_name_is_library(path_name(path)))
        return;
    struct object *object = store_open(scan->store, path);
    if (must_be_library(path_name(path)) && target_lacks(scan->store, path, true)) {
        object = broken_link(arena, ENOENT);
        object->defect.detail = arena_printf(
            arena, "is a link to %s, which is in no package and no folder of the system", target);
        record_once(scan, &scan->impostors, (struct library){path, object});
    } else if (object && object_is_library(object)) {
        LIST_PUSH(arena, &scan->aliases, (struct library){path, object});
    }
}

void scan_add_member(struct scan *scan, const char *path, const char *name) {
    const struct member *member = overlay_find(&scan->store->overlay, path);
    if (exclude(scan, member->source ? member->shown : name,
                path_join(scan->store->arena, "/", name)))
        return;
    if (member->link && store_real_path(scan->store, path))
        visit_member_link(scan, path, member->link);
    else if (member->source && !member->link && is_plain_data(AT_FDCWD, member->source))
        pass_over(scan, path);
    else
        visit_file(scan, path);
}
