#include "plan/prebuilt/compare.h"

#include "common/path.h"
#include "plan/record.h"

#include <fnmatch.h>

static const struct {
    const char *key;
    // A prebuilt without the key did not use that part of its host. If this host does, the prebuilt
    // lacks a provider, and is told so.
    bool optional;
} build_conditions[] = {
    {"ixbridge-build-record", false},
    {"version", false},
    {"machine", false},
    {"forced", false},
    {"profile", false},
    {"cxx11-abi", true},
    {"torch", true},
    {"ixformer-api", true},
    {"vendor-device", true},
};

bool compare_keys_agree(struct arena *arena, const char *theirs, const char *ours,
                        const char *keys) {
    struct strings each = strings_words(arena, keys, " ");
    for (size_t i = 0; i < each.count; i++)
        if (!string_equal(record_text(arena, theirs, each.items[i]),
                          record_text(arena, ours, each.items[i])))
            return false;
    return true;
}

static const char *other_conditions(struct arena *arena, const char *theirs, const char *ours) {
    for (size_t i = 0; i < COUNT_OF(build_conditions); i++) {
        const char *key = build_conditions[i].key;
        const char *made_with = record_text(arena, theirs, key);
        const char *here = record_text(arena, ours, key);
        if (!string_equal(made_with, here) && (*made_with || !build_conditions[i].optional))
            return arena_printf(arena, "it was made with %s %s, and this build has %s", key,
                                *made_with ? made_with : "none", *here ? here : "none");
    }
    if (!compare_keys_agree(arena, theirs, ours, "sources planner"))
        return "it was made from other sources than these";
    return NULL;
}

static struct strings architectures_in_path(struct arena *arena, const char *library) {
    struct strings folders = strings_words(arena, path_folder(arena, library), "/"), named = {0};
    for (size_t i = 0; i < folders.count && named.count == 0; i++) {
        if (fnmatch("corex-[0-9]*-ivcore[0-9]*", folders.items[i], 0) != 0)
            continue;
        const char *last = strrchr(folders.items[i], '-') + 1;
        if (string_starts(last, "ivcore") && fnmatch("ivcore*[!0-9]*", last, 0) != 0)
            strings_add(arena, &named, last);
    }
    return named;
}

// Whether the record lists one of the provider's candidates as compiled for the operator.
static bool record_compiles(struct arena *arena, const char *record,
                            const struct table_operator *op, const char *provider) {
    struct strings ids = record_words(arena, record, arena_printf(arena, "rows %s", op->name));
    for (size_t i = 0; i < op->candidates.count; i++)
        if (string_equal(op->candidates.items[i]->provider->name, provider) &&
            strings_contain(&ids, op->candidates.items[i]->id))
            return true;
    return false;
}

static const char *other_architecture(struct arena *arena, const char *theirs, const char *ours,
                                      const struct plan *plan, const char *library) {
    struct strings wanted = record_words(arena, ours, "arch"), uncovered = {0};
    struct strings made_for = record_words(arena, theirs, "arch");
    if (made_for.count == 0)
        made_for = architectures_in_path(arena, library);
    const char *names = strings_join(arena, &made_for, ", ");
    for (size_t i = 0; i < wanted.count; i++)
        if (!strings_contain(&made_for, wanted.items[i]))
            strings_add(arena, &uncovered, wanted.items[i]);
    if (made_for.count > 0 && uncovered.count > 0)
        return arena_printf(arena, "it was made for %s, and this host needs %s", names,
                            strings_join(arena, &uncovered, ", "));
    for (size_t i = 0; wanted.count == 0 && i < plan->decisions.count; i++)
        if (record_compiles(arena, theirs, plan->decisions.items[i].op, "device"))
            return arena_printf(
                arena, "its kernels are for %s, and the card here is unknown. Set IXBRIDGE_ARCH",
                names);
    return NULL;
}

// Whether this host would compile or route to the provider, and the prebuilt does not.
static bool record_lacks(struct arena *arena, const char *record,
                         const struct plan_decision *decision,
                         const struct table_provider *provider) {
    if (table_candidates_of(arena, &decision->compiled, provider).count == 0)
        return false;
    struct strings serving =
        record_words(arena, record, arena_printf(arena, "serves %s", decision->op->name));
    return !record_compiles(arena, record, decision->op, provider->name) ||
           (table_candidates_of(arena, &decision->route, provider).count > 0 &&
            !strings_contain(&serving, provider->name));
}

static const char *lacking_providers(struct arena *arena, const char *theirs,
                                     const struct plan *plan) {
    struct table_candidates compiled = {0};
    for (size_t i = 0; i < plan->decisions.count; i++)
        table_append(arena, &compiled, &plan->decisions.items[i].compiled);
    struct table_providers providers = table_providers_of(arena, &compiled);
    struct strings parts = {0};
    for (size_t i = 0; i < providers.count; i++) {
        struct strings operators = {0};
        for (size_t j = 0; j < plan->decisions.count; j++)
            if (record_lacks(arena, theirs, &plan->decisions.items[j], providers.items[i]))
                strings_add(arena, &operators, plan->decisions.items[j].op->name);
        if (operators.count > 0)
            strings_add(arena, &parts,
                        arena_printf(arena, "%s for %s", providers.items[i]->name,
                                     strings_join(arena, &operators, ", ")));
    }
    if (parts.count == 0)
        return NULL;
    return arena_printf(arena, "it lacks what this host would pick: %s",
                        strings_join(arena, &parts, ", and "));
}

const char *compare_records(struct arena *arena, const char *theirs, const char *ours,
                            const struct plan *plan, const char *library) {
    const char *reason = other_conditions(arena, theirs, ours);
    if (!reason)
        reason = other_architecture(arena, theirs, ours, plan, library);
    return reason ? reason : lacking_providers(arena, theirs, plan);
}
