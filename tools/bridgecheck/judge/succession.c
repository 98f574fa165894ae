#include "judge/succession.h"

#include "common/path.h"

const char *succession_stem(struct arena *arena, const char *path) {
    const char *name = path_name(path), *end = strstr(name, ".cpython-");
    end = end ? end : strstr(name, ".so");
    return end ? arena_copy(arena, name, (size_t)(end - name)) : name;
}

static const char *name_for_users(struct library library) {
    return library.object->soname ? library.object->soname : path_name(library.path);
}

static size_t common_ending(const char *a, const char *b) {
    size_t length = 0, a_length = strlen(a), b_length = strlen(b);
    while (length < a_length && length < b_length &&
           a[a_length - 1 - length] == b[b_length - 1 - length])
        length++;
    return length;
}

// A SONAME decides first, then the
// stem of the file's name. Among several, it is the one whose path ends most alike.
const struct library **succession_find(struct arena *arena, const struct libraries *old,
                                       const struct libraries *new, bool trees) {
    const struct library **predecessors = ARENA_NEW(arena, const struct library *, new->count);
    const char **keys = ARENA_NEW(arena, const char *, new->count);
    bool *placed = ARENA_NEW(arena, bool, old->count);
    for (int by_stem = 0; by_stem < 2; by_stem++) {
        for (size_t n = 0; n < new->count; n++)
            keys[n] = by_stem ? succession_stem(arena, new->items[n].path)
                              : name_for_users(new->items[n]);
        for (size_t i = 0; i < old->count; i++) {
            const char *key = by_stem ? succession_stem(arena, old->items[i].path)
                                      : name_for_users(old->items[i]);
            size_t best = 0, best_score = 0;
            for (size_t n = 0; !placed[i] && n < new->count; n++) {
                size_t score = predecessors[n] || (trees && strcmp(key, keys[n]) != 0)
                                   ? 0
                                   : 1 + common_ending(old->items[i].path, new->items[n].path);
                best = score > best_score ? n : best;
                best_score = score > best_score ? score : best_score;
            }
            if (best_score)
                predecessors[best] = &old->items[i];
            placed[i] |= best_score > 0;
        }
    }
    return predecessors;
}

static struct change change_of_library(const char *cause, struct library old, const char *old_text,
                                       struct library new, const char *new_text) {
    struct export side = {.type = "soname", .is_default = true};
    struct change change = {.old = side, .new = side, .cause = cause, .breaks = true};
    change.old.library = old.path;
    change.old.name = old_text ? old_text : "(none)";
    change.new.library = new.path;
    change.new.name = new_text ? new_text : "(none)";
    return change;
}

static bool is_found_as(struct store *store, struct library library, const char *name) {
    return store_open(store, path_join(store->arena, path_folder(store->arena, library.path),
                                       name)) == library.object;
}

// The cause is NULL if an old user would find and open the new library as it did the old one.
static struct change compare_libraries(struct store *store, struct library old, struct library new,
                                       bool trees) {
    const struct object *before = old.object, *after = new.object;
    if (!machine_equal(before->machine, after->machine))
        return change_of_library("machine", old, machine_describe(store->arena, before->machine),
                                 new, machine_describe(store->arena, after->machine));
    if (before->soname && !string_equal(before->soname, after->soname))
        return change_of_library("soname", old, before->soname, new, after->soname);
    const char *name = name_for_users(old);
    if (trees && is_found_as(store, old, name) && !is_found_as(store, new, name))
        return change_of_library("file-name", old, name, new, path_name(new.path));
    struct change change = change_of_library(!before->soname && after->soname ? "soname" : NULL,
                                             old, NULL, new, after->soname);
    change.breaks = false;
    return change;
}

// The path in the new tree at which a user of the old tree would look for the file.
static const char *same_place(struct arena *arena, const struct release_tree *old,
                              const struct release_tree *new, const char *path) {
    return path_join(arena, new->root, path_relative(arena, old->root, path));
}

static bool is_library_at(struct store *store, const char *path) {
    const struct object *object = store_open(store, path);
    return object && object_is_library(object);
}

// Where /lib is a link to /usr/lib, a move between the two changes nothing.
static bool is_usr_merge(const char *from, const char *to) {
    return string_starts(from, "lib") && string_starts(to, "usr/") &&
           string_equal(from, to + strlen("usr/"));
}

static struct change compare_folders(struct store *store, const struct release_tree *old,
                                     const struct release_tree *new, struct library before,
                                     struct library after) {
    struct arena *arena = store->arena;
    const char *from = path_relative(arena, old->root, path_folder(arena, before.path));
    const char *to = path_relative(arena, new->root, path_folder(arena, after.path));
    const char *expected =
        path_join(arena, path_join(arena, new->root, from), name_for_users(before));
    if (string_equal(from, to) || is_library_at(store, expected))
        return (struct change){0};
    struct change change =
        change_of_library("folder", before, *from ? from : ".", after, *to ? to : ".");
    change.breaks = !is_usr_merge(from, to);
    return change;
}

// Users ask for a link such as libx.so.0 by its name. They do not for libx.so.1.2, under libx.so.1.
static void compare_links(struct store *store, const struct release_tree *old,
                          const struct release_tree *new, struct library before,
                          struct library after, struct changes *changed) {
    struct arena *arena = store->arena;
    const char *asked = name_for_users(before);
    for (size_t i = 0; i < old->aliases.count; i++) {
        struct library link = old->aliases.items[i];
        const char *name = path_name(link.path);
        if (link.object != before.object ||
            string_starts(name, arena_printf(arena, "%s.", asked)) ||
            is_library_at(store, same_place(arena, old, new, link.path)))
            continue;
        LIST_PUSH(arena, changed,
                  change_of_library("file-name", before, path_relative(arena, old->root, link.path),
                                    after, NULL));
    }
}

void succession_compare(struct store *store, const struct release_tree *old,
                        const struct release_tree *new, const struct library **predecessors,
                        struct changes *changed) {
    struct arena *arena = store->arena;
    bool trees = old->root && new->root;
    bool *succeeded = ARENA_NEW(arena, bool, old->libraries.count);
    for (size_t i = 0; i < new->libraries.count; i++) {
        if (!predecessors[i])
            continue;
        struct library before = *predecessors[i], after = new->libraries.items[i];
        succeeded[predecessors[i] - old->libraries.items] = true;
        struct change change = compare_libraries(store, before, after, trees);
        if (change.cause)
            LIST_PUSH(arena, changed, change);
        if (!trees || change.breaks)
            continue;
        change = compare_folders(store, old, new, before, after);
        if (change.cause)
            LIST_PUSH(arena, changed, change);
        else
            compare_links(store, old, new, before, after, changed);
    }
    for (size_t i = 0; trees && i < old->libraries.count; i++) {
        struct library gone = old->libraries.items[i];
        const char *name = name_for_users(gone), *folder = path_folder(arena, gone.path);
        if (!succeeded[i] &&
            !is_library_at(store, same_place(arena, old, new, path_join(arena, folder, name))))
            LIST_PUSH(arena, changed, change_of_library("library", gone, name, gone, NULL));
    }
}
