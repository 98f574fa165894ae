#include "judge/difference.h"

#include "common/path.h"
#include "judge/instances.h"
#include "judge/listing.h"
#include "judge/succession.h"
#include "names/demangle.h"
#include "names/inline_namespace.h"
#include "names/near_miss.h"
#include "read/symbol.h"
#include "read/version.h"

#include <stdlib.h>

struct item {
    struct export export;
    const struct object *object;
    const char *identity;
    bool is_instance; // see instances.h
    bool settled;
    struct item *next; // under the same key, while pairing
};

struct side {
    LIST_OF(struct item);
    const struct libraries *libraries;
    const char **identities; // of each library
};

static struct export export_of(struct library library, uint32_t symbol) {
    const char *type = symbol_type(library.object, symbol);
    return (struct export){
        .library = library.path,
        .name = symbol_name(library.object, symbol),
        .version = symbol_version_name(library.object, symbol),
        .type = type,
        .size = string_among(type, "object tls") ? library.object->symbols[symbol].st_size : 0,
        .is_default = symbol_is_default(library.object, symbol)};
}

// A library shares its identity with its predecessor. The old side has none, and only its instances
// are marked, so only it gets `imported`.
static struct side side_of(struct arena *arena, const struct libraries *libraries,
                           const struct library **predecessors, const struct map *imported) {
    struct side side = {.libraries = libraries,
                        .identities = ARENA_NEW(arena, const char *, libraries->count)};
    for (size_t i = 0; i < libraries->count; i++) {
        struct library library = libraries->items[i];
        const struct library *first =
            predecessors && predecessors[i] ? predecessors[i] : &libraries->items[i];
        const char *identity = side.identities[i] = arena_printf(arena, "%p", (const void *)first);
        const bool *instances = imported ? instances_find(arena, library.object, imported) : NULL;
        for (uint32_t s = 1; s < library.object->symbol_count; s++)
            if (symbol_is_export(library.object, s) && !symbol_is_linker_made(library.object, s))
                LIST_PUSH(arena, &side,
                          (struct item){.export = export_of(library, s),
                                        .object = library.object,
                                        .identity = identity,
                                        .is_instance = instances && instances[s]});
    }
    return side;
}

// What two symbols must share to be paired, from the closest likeness to the loosest.
enum pairing {
    SAME_ALL,
    SAME_SYMBOL,
    SAME_NAME,
    SAME_BUT_RELEASE,
    SAME_DECLARATION,
    SAME_FUNCTION,
    PAIRINGS
};

static const char *pairing_key(struct arena *arena, const struct item *item, enum pairing pairing) {
    const char *name = item->export.name, *version = item->export.version;
    if (pairing <= SAME_SYMBOL)
        return arena_printf(arena, "%s@%s/%s", name, version ? version : "",
                            pairing == SAME_ALL ? item->identity : "");
    if (pairing == SAME_NAME)
        return name;
    if (pairing == SAME_BUT_RELEASE)
        return inline_namespace_erase(arena, demangle(arena, name));
    struct signature signature = signature_of_symbol(arena, name);
    if (pairing == SAME_FUNCTION || !signature.parameters)
        return signature.name;
    return arena_printf(
        arena, "%s%s", signature.name,
        string_replace(arena, signature.parameters, "c10::optional<", "std::optional<"));
}

// A caller cannot tell an IFUNC from a function, and assembly may leave either without a type.
static bool is_same_kind(const struct export *old, const struct export *new) {
    static const char callable[] = "function ifunc notype";
    return string_equal(old->type, new->type) ||
           (string_among(old->type, callable) && string_among(new->type, callable));
}

// Users of a library still reach a symbol that it has handed on to one that it needs.
static bool is_handed_on(const struct side *after, const struct item *old, const struct item *new) {
    const char *holder = new->object->soname ? new->object->soname : path_name(new->export.library);
    for (size_t i = 0; i < after->libraries->count; i++) {
        const struct object *object = after->libraries->items[i].object;
        if (string_equal(after->identities[i], old->identity) &&
            strings_contain(&object->needed, holder))
            return !old->export.version || version_is_defined(object, old->export.version);
    }
    return false;
}

// For two exports of one name. The cause is NULL if nothing differs.
static struct change compare_namesakes(const struct side *after, const struct item *old,
                                       const struct item *new) {
    struct change change = {.old = old->export, .new = new->export, .breaks = true};
    bool moved = !string_equal(old->identity, new->identity),
         lost = moved && !is_handed_on(after, old, new);
    const char *version = old->export.version;
    if (!is_same_kind(&old->export, &new->export)) {
        change.cause = "type";
    } else if (old->export.size != new->export.size) {
        change.cause = "size";
    } else if (version ? !string_equal(version, new->export.version)
                       : new->export.version != NULL) {
        change.cause = "version";
        change.breaks = lost || version || !new->export.is_default;
    } else if (old->export.is_default != new->export.is_default) {
        change.cause = "default-version";
        change.breaks = lost || !symbol_find(new->object, new->export.name, NULL);
    } else if (moved) {
        change.cause = "moved";
        change.breaks = lost;
    }
    return change;
}

static void record_pair(struct arena *arena, struct difference *difference, enum pairing pairing,
                        const struct side *after, struct item *old, struct item *new) {
    old->settled = new->settled = true;
    struct change change = {
        .old = old->export, .new = new->export, .cause = "inline-namespace", .breaks = true};
    if (pairing <= SAME_NAME)
        change = compare_namesakes(after, old, new);
    else if (pairing != SAME_BUT_RELEASE ||
             string_equal(demangle(arena, old->export.name), demangle(arena, new->export.name)))
        change.cause = near_miss_cause_between(arena, old->export.name, new->export.name);
    // Users share the data of an instance with the library, so its size and type still matter.
    if (old->is_instance && !(change.cause && string_among(change.cause, "size type")))
        change.breaks = false;
    struct changes *list =
        string_equal(change.cause, "moved") ? &difference->moved : &difference->changed;
    if (change.cause)
        LIST_PUSH(arena, list, change);
    else
        difference->unchanged++;
}

static void pair_up(struct arena *arena, struct side *old, struct side *new, enum pairing pairing,
                    struct difference *difference) {
    struct arena scratch = {0};
    struct map waiting = {0};
    for (size_t i = old->count; i-- > 0;) {
        if (old->items[i].settled)
            continue;
        const char *key = pairing_key(&scratch, &old->items[i], pairing);
        struct item **head = map_get(&waiting, key);
        if (!head)
            head = map_add(&scratch, &waiting, key, ARENA_NEW(&scratch, struct item *, 1));
        old->items[i].next = *head;
        *head = &old->items[i];
    }
    for (size_t i = 0; i < new->count &&waiting.count; i++) {
        struct item *item = &new->items[i];
        struct item **head =
            item->settled ? NULL : map_get(&waiting, pairing_key(&scratch, item, pairing));
        if (head && *head) {
            record_pair(arena, difference, pairing, new, *head, item);
            *head = (*head)->next;
        }
    }
    arena_release(&scratch);
}

static const struct export *shown_export(const struct change *change) {
    return change->old.name ? &change->old : &change->new;
}

static int compare_changes(const void *left, const void *right) {
    const struct export *a = shown_export(left), *b = shown_export(right);
    int order = strcmp(a->library, b->library);
    order = order ? order : string_equal(b->type, "soname") - string_equal(a->type, "soname");
    order = order ? order : strcmp(a->demangled, b->demangled);
    return order ? order : strcmp(a->name, b->name);
}

static bool demangle_and_match(struct arena *arena, struct export *export,
                               const struct strings *patterns) {
    if (!export->name)
        return false;
    export->demangled = demangle(arena, export->name);
    return listing_matches(export->demangled, patterns);
}

// A change to a whole library bears on every name, so no pattern leaves it out.
static void finish(struct arena *arena, struct changes *changes, const struct strings *patterns) {
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        struct change change = changes->items[i];
        bool old_matches = demangle_and_match(arena, &change.old, patterns);
        if (demangle_and_match(arena, &change.new, patterns) || old_matches ||
            string_equal(change.old.type, "soname"))
            changes->items[kept++] = change;
    }
    changes->count = kept;
    if (kept)
        qsort(changes->items, kept, sizeof *changes->items, compare_changes);
}

struct difference difference_between(struct store *store, const struct release_tree *old,
                                     const struct release_tree *new,
                                     const struct strings *patterns) {
    struct arena *arena = store->arena;
    bool trees = (old->root && new->root) || old->libraries.count > 1 || new->libraries.count > 1;
    const struct library **predecessors =
        succession_find(arena, &old->libraries, &new->libraries, trees);
    struct map imported = {0};
    instances_add_imports(arena, &imported, &old->libraries);
    instances_add_imports(arena, &imported, &new->libraries);
    struct side before = side_of(arena, &old->libraries, NULL, &imported);
    struct side after = side_of(arena, &new->libraries, predecessors, NULL);
    struct difference difference = {0};
    for (enum pairing pairing = SAME_ALL; pairing < PAIRINGS; pairing++)
        pair_up(arena, &before, &after, pairing, &difference);
    for (size_t i = 0; i < before.count; i++)
        if (!before.items[i].settled)
            LIST_PUSH(arena, &difference.removed,
                      (struct change){.old = before.items[i].export,
                                      .breaks = !before.items[i].is_instance});
    for (size_t i = 0; i < after.count; i++)
        if (!after.items[i].settled)
            LIST_PUSH(arena, &difference.added, (struct change){.new = after.items[i].export});
    succession_compare(store, old, new, predecessors, &difference.changed);
    struct changes *lists[] = {&difference.added, &difference.removed, &difference.changed,
                               &difference.moved};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        finish(arena, lists[i], patterns);
    return difference;
}
