#include "snapshot/mirror.h"

#include "common/path.h"
#include "read/ld_cache.h"
#include "read/skeleton.h"
#include "resolve/host_record.h"
#include "resolve/torch.h"
#include "snapshot/strip.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <unistd.h>

#define LEFT_OUT_MARKER HOST_RECORD_FOLDER "/left-out"

static const char *in_mirror(const struct mirror *mirror, const char *place) {
    return path_join(mirror->store->arena, mirror->root, place);
}

static void check_write(struct mirror *mirror, const char *place, bool worked) {
    const char *reason = strerror(errno);
    if (!worked && !mirror->failure)
        mirror->failure =
            arena_printf(mirror->store->arena, "%s: %s", in_mirror(mirror, place), reason);
}

static bool is_new_place(struct mirror *mirror, const char *place) {
    return !mirror->failure && !map_get(&mirror->made, place) &&
           map_add(mirror->store->arena, &mirror->made, place, place);
}

void mirror_write(struct mirror *mirror, const char *place, const void *bytes, size_t size) {
    if (mirror->failure)
        return;
    FILE *file = fopen(in_mirror(mirror, place), "wxe");
    check_write(mirror, place, file && fwrite(bytes, 1, size, file) == size);
    check_write(mirror, place, !file || fclose(file) == 0);
    mirror->bytes += size;
}

// The target is made relative and kept below the root, so that no tool follows it out.
static void make_link(struct mirror *mirror, const char *place, const char *target) {
    struct text relative = {.arena = mirror->store->arena};
    bool absolute = *target == '/';
    size_t depth = strings_words(relative.arena, place, "/").count - 1;
    for (size_t i = 0; absolute && i < depth; i++)
        text_add(&relative, "../");
    depth = absolute ? 0 : depth;
    struct strings parts = strings_words(relative.arena, target, "/");
    for (size_t i = 0; i < parts.count; i++) {
        bool up = string_equal(parts.items[i], "..");
        if (string_equal(parts.items[i], ".") || (up && !depth))
            continue;
        depth = up ? depth - 1 : depth + 1;
        text_printf(&relative, "%s/", parts.items[i]);
    }
    if (relative.length)
        text_truncate(&relative, relative.length - 1);
    check_write(mirror, place,
                symlink(relative.length ? relative.bytes : ".", in_mirror(mirror, place)) == 0);
}

// The lines that match, or with `keep` false, the others.
static const char *filter_lines(struct arena *arena, const char *text, const char *start,
                                bool keep) {
    struct strings lines = strings_words(arena, text, "\n");
    struct text kept = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++)
        if (string_starts(lines.items[i], start) == keep)
            text_printf(&kept, "%s\n", lines.items[i]);
    return text_string(&kept);
}

// What the checks read of a file of settings, without any code. NULL for another kind of file.
static const char *settings_in(const struct store *store, const char *path) {
    const char *name = path_name(path);
    if (string_among(name, "ld.so.conf ld.so.preload pyvenv.cfg") ||
        fnmatch("*/ld.so.conf.d/*", path, 0) == 0)
        return store_text(store, path);
    if (string_ends(name, ".pth"))
        return filter_lines(
            store->arena,
            string_replace(store->arena, store_text(store, path), "import\t", "import "), "import ",
            false);
    if (string_ends(path, "/torch/version.py"))
        return filter_lines(store->arena, store_text(store, path), "__version__", true);
    if (string_ends(path, "/torch/__init__.py"))
        return strstr(store_text(store, path), TORCH_WHEELS_WORD) ? "# " TORCH_WHEELS_WORD "\n"
                                                                  : "";
    return NULL;
}

static void write_skeleton(struct mirror *mirror, const char *place, struct library library) {
    struct arena *arena = mirror->store->arena, scratch = {0};
    const char *identity = arena_printf(arena, "%p", (void *)library.object);
    const char *first = map_add(arena, &mirror->by_object, identity, place);
    if (first != place) { // the loader opens two names of one file only once
        check_write(mirror, place, link(in_mirror(mirror, first), in_mirror(mirror, place)) == 0);
        return;
    }
    struct text bytes = strip_to_skeleton(&scratch, library);
    mirror_write(mirror, place, bytes.bytes, bytes.length);
    mirror->skeletons++;
    mirror->original_bytes += library.object->size;
    arena_release(&scratch);
}

static void leave_out(struct mirror *mirror, const char *place) {
    make_link(mirror, place, LEFT_OUT_MARKER);
    mirror->left_out++;
}

static void mirror_file(struct mirror *mirror, const char *place, const char *path) {
    struct store *store = mirror->store;
    if (string_ends(path, "/etc/ld.so.cache")) {
        size_t size = 0;
        const char *bytes = ld_cache_bytes(store->arena, store_confine(store, path), &size);
        mirror_write(mirror, place, bytes, size);
        return;
    }
    const char *text = settings_in(store, path);
    struct object *object = text ? NULL : store_open(store, path);
    struct object stray = {.defect = {"not-elf", "is a skeleton from another snapshot"}};
    if (object && object->is_skeleton)
        object = &stray;
    if (object && object->defect.cause)
        text = skeleton_describe_defect(store->arena, object);
    if (text)
        mirror_write(mirror, place, text, strlen(text));
    else if (object)
        write_skeleton(mirror, place, (struct library){path, object});
    else
        leave_out(mirror, place);
}

static void make_folder(struct mirror *mirror, const char *place, const char *source, mode_t mode) {
    check_write(mirror, place, mkdir(in_mirror(mirror, place), 0777) == 0);
    strings_add(mirror->store->arena, &mirror->folders, source);
    if (mode & S_IWOTH)
        strings_add(mirror->store->arena, &mirror->writable, place);
}

// Follows the path as the kernel would, so `place` never holds a link and no write can leave the
// root. Returns the place of the folder that the path names; NULL for anything else.
static const char *walk_and_copy(struct mirror *mirror, const char *path) {
    struct arena *arena = mirror->store->arena;
    const char *sysroot = mirror->store->sysroot, *place = "/";
    path = path_absolute(arena, path);
    const char *top = sysroot && path_within(path, sysroot) ? sysroot : "",
               *rest = path + strlen(top);
    for (int links = 0; links <= STORE_MAX_LINKS && *(rest += strspn(rest, "/"));) {
        const char *name = arena_copy(arena, rest, strcspn(rest, "/"));
        rest += strlen(name);
        if (string_among(name, ". ..")) {
            place = name[1] ? path_folder(arena, place) : place;
            continue;
        }
        const char *next = path_join(arena, place, name), *source = path_join(arena, top, next);
        char target[PATH_MAX] = "";
        struct stat status;
        if (lstat(source, &status) != 0)
            return NULL;
        bool is_new = is_new_place(mirror, next);
        if (S_ISLNK(status.st_mode) && readlink(source, target, sizeof target - 1) > 0) {
            if (is_new)
                make_link(mirror, next, target);
            links++;
            place = *target == '/' ? "/" : place;
            rest = arena_printf(arena, "%s/%s", target, rest);
        } else if (S_ISDIR(status.st_mode)) {
            if (is_new)
                make_folder(mirror, next, source, status.st_mode);
            place = next;
        } else {
            if (is_new)
                mirror_file(mirror, next, rest[strspn(rest, "/")] ? source : path);
            return NULL;
        }
    }
    return *rest ? NULL : place;
}

void mirror_path(struct mirror *mirror, const char *path) {
    walk_and_copy(mirror, path);
}

void mirror_name(struct mirror *mirror, const char *path) {
    struct store *store = mirror->store;
    const char *real = store_real_path(store, path);
    if (real && store->sysroot && path_within(real, store->sysroot))
        real += strlen(store->sysroot);
    if (!real || map_get(&mirror->made, real)) {
        mirror_path(mirror, path);
        return;
    }
    const char *folder = walk_and_copy(mirror, path_folder(store->arena, path));
    const char *place = folder ? path_join(store->arena, folder, path_name(path)) : NULL;
    if (place && !store_is_folder(store, path) && is_new_place(mirror, place))
        leave_out(mirror, place);
}

void mirror_begin(struct mirror *mirror) {
    struct object absent = {
        .defect = {SKELETON_LEFT_OUT, "is on the host, but was left out of the snapshot"}};
    const char *marker = skeleton_describe_defect(mirror->store->arena, &absent);
    check_write(mirror, HOST_RECORD_FOLDER,
                mkdir(in_mirror(mirror, HOST_RECORD_FOLDER), 0777) == 0);
    mirror_write(mirror, LEFT_OUT_MARKER, marker, strlen(marker));
}
