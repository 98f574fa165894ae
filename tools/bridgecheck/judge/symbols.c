// Undefined symbols, and those that are defined only by luck.
#include "judge/checks.h"

#include "common/path.h"
#include "judge/miss.h"

static void report_miss(struct report *report, struct arena *arena, const struct miss *miss) {
    const char *file = miss->reference.by->library.path;
    struct entry wanted = explain_wanted(miss->reference);
    struct finding finding = miss_finding(
        arena, &wanted, arena_printf(arena, "is undefined in %s", path_name(file)), &miss->near);
    finding.severity = miss->reference.definer ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding.code = "undefined-symbol";
    finding.file = file;
    finding.root = miss->root;
    report_add(report, &finding);
}

void check_symbols(struct report *report, const struct closure *closure,
                   const struct binding *binding, const struct misses *misses) {
    for (size_t i = 0; i < misses->count; i++)
        report_miss(report, closure->search.arena, &misses->items[i]);
    for (size_t i = 0; i < binding->unlinked.count; i++) {
        struct reference reference = binding->unlinked.items[i];
        struct near_miss luck = {"not-linked", reference.definer->library.path, NULL,
                                 "it binds only because every program loads libc",
                                 "link with -lc, and without -nostdlib"};
        report_miss(report, closure->search.arena,
                    &(struct miss){.reference = reference, .near = luck});
    }
}
