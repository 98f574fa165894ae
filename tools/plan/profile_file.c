#include "plan/profile_file.h"

#include "common/path.h"
#include "core/profile_review.h"
#include "plan/record.h"

struct library_search {
    struct arena *arena;
    struct strings folders;
};

static const char *find_in_folders(const char *name, const void *context,
                                   char fingerprint[FINGERPRINT_SIZE]) {
    const struct library_search *search = context;
    for (size_t i = 0; i < search->folders.count; i++) {
        const char *path = path_join(search->arena, search->folders.items[i], name);
        if (library_fingerprint(path, fingerprint))
            return path;
    }
    return NULL;
}

// The report speaks of the decode order. The prefill order has the same candidates.
static struct plan_profile as_planned(struct arena *arena, const struct profile *reviewed,
                                      const char *record) {
    struct plan_profile profile = {0};
    for (size_t i = 0; i < reviewed->orders.count; i++) {
        const struct profile_order *each = &reviewed->orders.items[i];
        if (each->size_class == SIZE_DECODE)
            LIST_PUSH(arena, &profile.orders,
                      (struct plan_order){each->op, each->case_name, each->candidates});
    }
    for (size_t i = 0; i < reviewed->entries.count; i++) {
        const struct profile_entry *each = &reviewed->entries.items[i];
        struct built_candidate built;
        if (each->result.verdict != VERDICT_UNTRIED &&
            record_find_candidate(record, each->candidate, &built))
            LIST_PUSH(arena, &profile.results,
                      (struct plan_result){each->op, each->case_name, each->candidate,
                                           verdict_name(each->result.verdict), each->result.detail,
                                           each->result.needs_retry});
    }
    return profile;
}

// The case that ixb_serving_candidate() speaks of, on the card if there is one.
static const char *usual_case(struct arena *arena, const struct facts *facts,
                              const struct plan_profile *profile, const struct table_operator *op,
                              bool on_card) {
    for (size_t i = 0; i < profile->orders.count; i++)
        on_card |= string_equal(profile->orders.items[i].op, op->name) &&
                   string_starts(profile->orders.items[i].case_name, "cuda/");
    bool has_cache = strings_contain(&op->traits, "kv_cache");
    return arena_printf(arena, "%s/%s%s%s", on_card ? "cuda" : "cpu",
                        strings_contain(&op->traits, "untyped") ? "fp32" : "fp16",
                        has_cache ? "/" : "", has_cache ? facts_text(facts, "layout") : "");
}

static const char **usual_cases(struct arena *arena, const struct facts *facts,
                                const struct plan_profile *profile, const struct plan *plan) {
    const struct table *table = &facts->table;
    bool on_card = false;
    for (size_t rank = 0; rank < table->providers.count; rank++)
        on_card |= string_equal(facts->memories[rank], "cuda") &&
                   plan_compiles(plan, table->providers.items[rank]);
    const char **cases = ARENA_NEW(arena, const char *, table->operators.count);
    for (size_t i = 0; i < table->operators.count; i++)
        cases[i] = usual_case(arena, facts, profile, table->operators.items[i], on_card);
    return cases;
}

// The library gets the stored text, and reviews it again for the host that it runs on.
static void take_profile(struct arena *arena, struct profile_file *file,
                         const struct profile *stored, const char *record) {
    const char *retry = NULL;
    struct profile reviewed =
        profile_review(arena, stored, record, &(struct host_changes){0}, &retry);
    file->text = stored->text;
    file->profile = as_planned(arena, &reviewed, record);
    file->retry = *retry ? retry : NULL;
}

struct profile_file profile_file_read(struct arena *arena, const char *path,
                                      const struct facts *facts, const struct plan *untried) {
    struct library_search search = {arena, lines_values(arena, &facts->records, "profile-folder")};
    const char *record = record_of(arena, facts, untried, "");
    struct profile_file file = {0};
    struct profile stored = profile_read(arena, path);
    const char *refusal = stored.reason;
    if (!refusal) {
        struct host_changes changes = host_changes_find(&stored, record, find_in_folders, &search);
        refusal = changes.parts ? arena_printf(arena, "it is stale: %s", changes.reason) : NULL;
    }
    if (refusal) {
        file.error =
            arena_printf(arena,
                         "IXBRIDGE_PROFILE is refused, because %s.\n  %s\nConfigure with "
                         "-DIXBRIDGE_PROFILE= and build the target `trial` to make a new one.",
                         refusal, path);
    } else {
        take_profile(arena, &file, &stored, record);
        file.profile.usual_cases = usual_cases(arena, facts, &file.profile, untried);
    }
    return file;
}
