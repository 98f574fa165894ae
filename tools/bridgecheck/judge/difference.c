#include "judge/difference.h"

#include "common/path.h"
#include "judge/listing.h"
#include "names/demangle.h"
#include "names/near_miss.h"
#include "read/symbol.h"

#include <stdlib.h>

// libfoo.so.1.2 and libfoo.so.2 are one library, as are a module's builds for two Pythons.
static const char *library_stem(struct arena *arena, const char *path) {
    const char *name = path_name(path), *end = strstr(name, ".cpython-");
    end = end ? end : strstr(name, ".so");
    return end ? arena_copy(arena, name, (size_t)(end - name)) : name;
}

struct item {
    struct export export;
    const char *stem;
    bool settled;
    struct item *next; // under the same key, while pairing
};

struct side {
    LIST_OF(struct item);
};

static struct side side_of(struct arena *arena, const struct libraries *libraries, bool by_stem) {
    struct side side = {0};
    for (size_t i = 0; i < libraries->count; i++) {
        struct library library = libraries->items[i];
        const char *stem = by_stem ? library_stem(arena, library.path) : "";
        for (uint32_t s = 1; s < library.object->symbol_count; s++) {
            if (!symbol_is_export(library.object, s) || symbol_is_linker_made(library.object, s))
                continue;
            struct export export = {library.path, symbol_name(library.object, s), NULL,
                                    symbol_version_name(library.object, s)};
            LIST_PUSH(arena, &side, (struct item){export, stem, false, NULL});
        }
    }
    return side;
}

// What two symbols must share to be paired, from the closest likeness to the loosest.
enum pairing {
    SAME_ALL,
    SAME_SYMBOL,
    SAME_NAME,
    SAME_DECLARATION,
    SAME_FUNCTION,
    PAIRINGS
};

static const char *pairing_key(struct arena *arena, const struct item *item, enum pairing pairing) {
    const char *name = item->export.name, *version = item->export.version;
    if (pairing <= SAME_SYMBOL)
        return arena_printf(arena, "%s@%s/%s", name, version ? version : "",
                            pairing == SAME_ALL ? item->stem : "");
    if (pairing == SAME_NAME)
        return name;
    struct signature signature = signature_of_symbol(arena, name);
    if (pairing == SAME_FUNCTION || !signature.parameters)
        return signature.name;
    return arena_printf(
        arena, "%s%s", signature.name,
        string_replace(arena, signature.parameters, "c10::optional<", "std::optional<"));
}

static const char *cause_of_change(struct arena *arena, const struct item *old,
                                   const struct item *new) {
    if (string_equal(old->export.name, new->export.name))
        return "version";
    return near_miss_cause_between(arena, old->export.name, new->export.name);
}

static void record_pair(struct arena *arena, struct difference *difference, enum pairing pairing,
                        struct item *old, struct item *new) {
    old->settled = new->settled = true;
    if (pairing == SAME_ALL)
        difference->unchanged++;
    else if (pairing == SAME_SYMBOL)
        LIST_PUSH(arena, &difference->moved, (struct change){old->export, new->export, "moved"});
    else
        LIST_PUSH(arena, &difference->changed,
                  (struct change){old->export, new->export, cause_of_change(arena, old, new)});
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
            record_pair(arena, difference, pairing, *head, item);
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

static void finish(struct arena *arena, struct changes *changes, const struct strings *patterns) {
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        struct change change = changes->items[i];
        bool old_matches = demangle_and_match(arena, &change.old, patterns);
        if (demangle_and_match(arena, &change.new, patterns) || old_matches)
            changes->items[kept++] = change;
    }
    changes->count = kept;
    if (kept)
        qsort(changes->items, kept, sizeof *changes->items, compare_changes);
}

struct difference difference_between(struct arena *arena, const struct libraries *old,
                                     const struct libraries *new, const struct strings *patterns) {
    bool trees = old->count > 1 || new->count > 1;
    struct side before = side_of(arena, old, trees), after = side_of(arena, new, trees);
    struct difference difference = {0};
    for (enum pairing pairing = SAME_ALL; pairing < PAIRINGS; pairing++)
        pair_up(arena, &before, &after, pairing, &difference);
    for (size_t i = 0; i < before.count; i++)
        if (!before.items[i].settled)
            LIST_PUSH(arena, &difference.removed, (struct change){.old = before.items[i].export});
    for (size_t i = 0; i < after.count; i++)
        if (!after.items[i].settled)
            LIST_PUSH(arena, &difference.added, (struct change){.new = after.items[i].export});
    finish(arena, &difference.added, patterns);
    finish(arena, &difference.removed, patterns);
    finish(arena, &difference.changed, patterns);
    finish(arena, &difference.moved, patterns);
    return difference;
}
