#include "judge/probe.h"

#include "judge/miss.h"
#include "names/match.h"

struct probe probe_entry(struct arena *arena, const struct entry *entry,
                         const struct libraries *libraries) {
    struct probe probe = {.entry = entry};
    for (size_t i = 0; i < libraries->count; i++) {
        struct matches found = match_exports(arena, libraries->items[i].object, entry);
        for (size_t m = 0; m < found.count; m++)
            LIST_PUSH(arena, &probe.definitions,
                      (struct definition){libraries->items[i], found.items[m]});
    }
    if (!probe.definitions.count) {
        probe.miss = miss_explain_export(arena, entry, libraries, true);
        probe.explanation =
            arena_printf(arena, "%s; %s", miss_explanation(arena, &probe.miss), probe.miss.fix);
    }
    return probe;
}
