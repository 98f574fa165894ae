// Needed libraries that are missing or cannot be loaded, and why.
#include "judge/checks.h"

#include "judge/absence.h"
#include "names/lore.h"

// Past this many, missing libraries are reported without a search for the reason.
enum {
    MAX_EXPLAINED = 64
};

static struct strings searched_places(struct arena *arena, const struct need *need) {
    struct strings searched = {0};
    for (size_t i = 0; need->by && !strchr(need->name, '/') && i < need->by->places.count; i++) {
        struct place place = need->by->places.items[i];
        strings_add(arena, &searched,
                    place.folder ? arena_printf(arena, "%s (%s)", place.folder->path,
                                                search_rule_name(place.rule))
                                 : "ld.so.cache");
    }
    return searched;
}

static void report_need(struct report *report, const struct closure *closure,
                        const struct need *need, struct strings symbols, bool in_depth) {
    struct arena *arena = closure->search.arena;
    // glibc's libc.so is a linker script, which a file that is built for musl would find.
    if (need->refusal && !lore_library_has(need->name, LORE_OTHER_LIBC)) {
        report_defect(report, SEVERITY_ERROR, need->sighting.library, symbols);
        return;
    }
    struct absence absence = absence_explain(closure, need, in_depth);
    const struct loaded *by = need->by && need->by->library.object ? need->by : closure->target;
    report_add(report, &(struct finding){
                           .code = "missing-library",
                           .cause = absence.cause,
                           .file = by->library.path,
                           .subject = need->name,
                           .message = arena_printf(arena, "%s is not found: %s", need->name,
                                                   absence.reason),
                           .hint = absence.fix,
                           .symbols = symbols,
                           .searched = searched_places(arena, need),
                       });
}

// The symbols that could not be checked go with their library, not into findings of their own.
void check_libraries(struct report *report, const struct closure *closure,
                     const struct map *blocked) {
    struct arena *arena = closure->search.arena;
    struct strings none = {0};
    struct map seen = {0};
    for (size_t i = 0; i < closure->failed_preloads.count; i++)
        report_need(report, closure, &closure->failed_preloads.items[i], none, true);
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        for (size_t n = 0; n < loaded->needs.count; n++) {
            const struct need *need = &loaded->needs.items[n];
            if (need->found || need->sighting.place.rule == RULE_PROVIDED ||
                map_add(arena, &seen, need->name, need) != need)
                continue;
            const struct references *open = map_get(blocked, need->name);
            report_need(report, closure, need, open ? binding_names(arena, open) : none,
                        seen.count <= MAX_EXPLAINED);
        }
    }
}
