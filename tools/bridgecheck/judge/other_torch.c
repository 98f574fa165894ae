// A file that was built for another torch. This one cause shows as many undefined symbols.
#include "judge/checks.h"

#include "common/path.h"
#include "names/lore.h"
#include "read/symbol.h"

static const char other_torch[] = "other-torch";
static const char other_torch_fix[] =
    "build it again against this torch, or install the torch that it was built for";

// The version where the package tells it, and else the place. NULL if no torch is loaded.
static const char *describe_torch(const struct closure *closure, const char **place) {
    struct arena *arena = closure->search.arena;
    const char *package = *place = closure->torch.package;
    for (size_t i = 0; !package && i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        if (loaded != closure->target && torch_ships(loaded->library.path)) {
            *place = loaded->library.path;
            package = path_folder(arena, loaded->origin);
        }
    }
    const char *version = package ? torch_version(closure->search.store, package) : NULL;
    return version ? version : *place;
}

// Returns false if there is no torch to compare with.
static bool report_other_torch(struct report *report, const struct closure *closure,
                               const struct loaded *by, const char *cause, const char *detail) {
    const char *place = NULL, *torch = describe_torch(closure, &place);
    if (torch)
        report_add(report,
                   &(struct finding){
                       .code = other_torch,
                       .cause = cause,
                       .file = by->library.path,
                       .subject = torch,
                       .message = arena_printf(closure->search.arena,
                                               "it was built for another torch; this one is %s%s",
                                               torch, detail),
                       .hint = other_torch_fix,
                       .library = place,
                   });
    return torch != NULL;
}

static bool is_torchs(const struct miss *miss) {
    const char *name = symbol_name(miss->reference.by->library.object, miss->reference.symbol);
    if (string_among(miss->near.cause, "shadowed not-linked mangling standard-library"))
        return false;
    return lore_symbol_has(name, LORE_TORCH) ||
           (miss->other_copy && lore_library_has(miss->other_copy, LORE_TORCH));
}

// The string ABI is a compiler's flag, and a template that torch has only for other arguments is a
// mistake in the source. Neither shows another torch by itself.
static bool shows_other_torch(struct arena *arena, const struct miss *miss) {
    if (!is_torchs(miss) || string_equal(miss->near.cause, "string-abi"))
        return false;
    struct signature wanted = signature_of_symbol(arena, explain_wanted(miss->reference).name);
    bool instance = !string_equal(wanted.name, wanted.plain_name);
    return !(instance && string_equal(miss->near.cause, "signature") &&
             !strstr(miss->near.offered, wanted.name));
}

static bool check_torch_symbols(struct report *report, const struct closure *closure,
                                struct miss *misses, size_t count) {
    bool shown = false;
    for (size_t i = 0; i < count && !shown; i++)
        shown = shows_other_torch(closure->search.arena, &misses[i]);
    if (!shown || !report_other_torch(report, closure, misses->reference.by, "symbols", ""))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!is_torchs(&misses[i]))
            continue;
        misses[i].root = other_torch;
        if (!string_among(misses[i].near.cause, "string-abi optional-type"))
            misses[i].near.fix = other_torch_fix;
    }
    return true;
}

// After `import torch`, a library of torch's that is not in memory is absent from this build of
// torch, or comes from a second one.
static void check_torch_libraries(struct report *report, const struct closure *closure,
                                  const struct loaded *by) {
    struct arena *arena = closure->search.arena;
    for (size_t n = 0; n < by->needs.count; n++) {
        const struct need *need = &by->needs.items[n];
        if (!string_starts(need->name, "lib") || !torch_ships(need->name) || need->refusal ||
            need->sighting.place.rule == RULE_PROVIDED ||
            (need->found && need->found->stage->kind != STAGE_TARGET))
            continue;
        const char *own = arena_printf(arena, "%s/lib/%s", closure->torch.package, need->name);
        if (store_open(closure->search.store, own))
            continue;
        report_other_torch(report, closure, by, "libraries",
                           need->found ? arena_printf(arena, ", and it loads %s of a second one",
                                                      need->found->library.path)
                                       : arena_printf(arena, ", which has no %s", need->name));
        return;
    }
}

void check_torch(struct report *report, const struct closure *closure, struct misses *misses) {
    bool *reported = ARENA_NEW(closure->search.arena, bool, closure->objects.count);
    for (size_t first = 0, end = 0; first < misses->count; first = end) {
        const struct loaded *by = misses->items[first].reference.by;
        while (end < misses->count && misses->items[end].reference.by == by)
            end++;
        reported[by->index] =
            by->stage->kind != STAGE_TORCH &&
            check_torch_symbols(report, closure, &misses->items[first], end - first);
    }
    for (size_t i = 0; closure->torch.package && i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        if (!reported[i] && loaded->stage->kind == STAGE_TARGET &&
            !torch_ships(loaded->library.path))
            check_torch_libraries(report, closure, loaded);
    }
}
