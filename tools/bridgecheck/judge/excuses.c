#include "judge/excuses.h"

#include "common/path.h"
#include "judge/identity.h"
#include "judge/succession.h"

static const char *const change_lists[] = {"removed", "changed", "moved", "added"};

// `folder` is the library's in its tree. The reports of 0.2.0 do not tell it, and have "?" there.
static const char *change_id(struct arena *arena, const char *list, const char *folder,
                             const struct change *change) {
    const struct export *first = change->old.name ? &change->old : &change->new;
    struct text id = {.arena = arena};
    text_printf(&id, "%s/%s %s %s", list, change->cause ? change->cause : "symbol",
                path_join(arena, folder, succession_stem(arena, first->library)), first->name);
    if (first->version)
        text_printf(&id, "@%s", first->version);
    // The new side of a lost file name is the name of a file, which each release changes.
    if (change->cause && !string_equal(change->cause, "file-name"))
        text_printf(&id, " %s@%s %llu", change->new.name,
                    change->new.version ? change->new.version : "",
                    (unsigned long long)change->new.size);
    // A move, for one, breaks users once the old library no longer needs the new.
    if (change->old.name && !change->breaks)
        text_add(&id, " harmless");
    return identity_text(arena, text_string(&id));
}

static const char *text_member(const struct json_value *object, const char *key) {
    const struct json_value *member = json_member(object, key);
    return member ? member->string : NULL;
}

static struct export export_in_report(const struct json_value *object) {
    const struct json_value *size = json_member(object, "size");
    bool has_size = size && size->number > 0 && size->number < (double)INT64_MAX;
    return (struct export){.library = text_member(object, "library"),
                           .name = text_member(object, "name"),
                           .version = text_member(object, "version"),
                           .size = has_size ? (uint64_t)size->number : 0};
}

static const char *id_in_report(struct arena *arena, const char *list,
                                const struct json_value *item) {
    const struct json_value *breaking = json_member(item, "breaking");
    struct change change = {.cause = text_member(item, "cause"),
                            .breaks =
                                string_equal(list, "added") || (breaking && breaking->number > 0)};
    change.old = export_in_report(change.cause ? json_member(item, "old") : item);
    change.new = export_in_report(json_member(item, "new"));
    if (text_member(item, "id") || !change.old.library || !change.old.name ||
        (change.cause && !change.new.name))
        return text_member(item, "id");
    return change_id(arena, list, "?", &change);
}

static struct map known_changes(struct arena *arena, const struct baseline *baseline) {
    struct map ids = {0};
    for (size_t r = 0; baseline && r < baseline->reports.count; r++) {
        for (size_t l = 0; l < COUNT_OF(change_lists); l++) {
            const struct json_value *items =
                json_member(baseline->reports.items[r], change_lists[l]);
            for (size_t i = 0; items && i < items->count; i++) {
                const char *id = id_in_report(arena, change_lists[l], &items->items[i]);
                if (id)
                    map_add(arena, &ids, id, id);
            }
        }
    }
    return ids;
}

static bool is_known_change(struct arena *arena, const struct map *known, const char *list,
                            const char *folder, struct change change) {
    for (int i = 0; i < 4; i++) {
        change.breaks |= i >= 2; // a break that was accepted covers its harmless form
        if (map_get(known, change_id(arena, list, i % 2 ? "?" : folder, &change)))
            return true;
    }
    return false;
}

void excuses_apply(struct difference *difference, const struct report *report,
                   const struct release_tree *old, const struct release_tree *new) {
    struct arena *arena = report->arena;
    struct map known = known_changes(arena, report->baseline), folders = {0};
    struct changes *lists[] = {&difference->removed, &difference->changed, &difference->moved,
                               &difference->added};
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < lists[l]->count; i++) {
            struct change *change = &lists[l]->items[i];
            const char *root = change->old.name ? old->root : new->root;
            const char *library = change->old.name ? change->old.library : change->new.library;
            const char *folder = root ? map_get(&folders, library) : "";
            if (!folder)
                folder = map_add(arena, &folders, library,
                                 path_relative(arena, root, path_folder(arena, library)));
            change->id = change_id(arena, change_lists[l], folder, change);
            change->ignored =
                policy_rule(&report->policy, change_lists[l],
                            change->cause ? change->cause : "symbol") == RULING_IGNORE;
            change->known =
                known.count && is_known_change(arena, &known, change_lists[l], folder, *change);
            bool excused = change->ignored || change->known;
            difference->excused += excused;
            difference->unexcused += !excused;
            difference->breaking += !excused && change->breaks;
        }
    }
}
