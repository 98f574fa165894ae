#include "render/groups.h"

static int rank_in_text(const struct finding *finding) {
    return (int)finding->severity + (finding->ignored ? 2 : finding->known);
}

static const char *group_key(struct arena *arena, const struct finding *f) {
    // A root cause and its evidence are one group.
    if (f->root || string_equal(f->code, "other-torch"))
        return arena_printf(arena, "%d\n%s\n%s", rank_in_text(f), f->root ? f->root : f->code,
                            f->file);
    bool absent = string_equal(f->cause, "absent") && f->wanted;
    return arena_printf(arena, "%d\n%s\n%s\n%s\n%s\n%s", rank_in_text(f), f->code, f->cause,
                        f->file ? f->file : "", f->library && !absent ? f->library : "",
                        absent || f->library ? ""
                        : f->reason          ? f->reason
                        : f->hint            ? f->hint
                                             : "");
}

struct groups groups_of_files(struct arena *arena, const struct report *report,
                              const bool *wanted) {
    struct groups groups = {0};
    struct map by_key = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++) {
        for (size_t i = 0; i < report->findings.count; i++) {
            const struct finding *finding = &report->findings.items[i];
            if (finding->severity != severity || !wanted[i])
                continue;
            const char *key = group_key(arena, finding);
            struct group *group = map_get(&by_key, key);
            if (!group) {
                group = map_add(arena, &by_key, key, ARENA_NEW(arena, struct group, 1));
                LIST_PUSH(arena, &groups, group);
            }
            LIST_PUSH(arena, group, finding);
            group->total++;
        }
    }
    return groups;
}

const char *groups_kind(struct arena *arena, const struct group *group) {
    const struct finding *first = group->items[0];
    return arena_printf(arena, "%d %s/%s", rank_in_text(first), first->code, first->cause);
}

// Files share a cause if one library is to blame, one thing is lacking, or one fix mends them all.
static const char *common_cause(const struct finding *finding) {
    if (finding->library && !string_equal(finding->cause, "absent"))
        return finding->library;
    if (finding->subject && (finding->wanted || string_starts(finding->code, "missing-")))
        return string_equal(finding->cause, "host") ? finding->hint : finding->subject;
    return finding->hint ? finding->hint : "";
}

struct groups groups_join_files(struct arena *arena, const struct groups *groups) {
    struct groups joined = {0};
    struct map by_cause = {0};
    for (size_t i = 0; i < groups->count; i++) {
        struct group *group = groups->items[i];
        const char *file = group->items[0]->file;
        const char *key =
            arena_printf(arena, "%s\n%s", groups_kind(arena, group), common_cause(group->items[0]));
        struct group *first = map_add(arena, &by_cause, key, group);
        if (first == group || !file || string_equal(file, first->items[0]->file)) {
            LIST_PUSH(arena, &joined, group);
            continue;
        }
        strings_add(arena, &first->other_files, file);
        first->total += group->count;
    }
    return joined;
}
