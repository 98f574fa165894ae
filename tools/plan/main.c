// ixbridge-plan: what configure and bridge_select() run. facts.h describes its input.
#include "common/file.h"
#include "common/path.h"
#include "plan/profile_file.h"
#include "plan/record.h"
#include "plan/write/write.h"

static const char usage[] =
    "usage: ixbridge-plan list|pick|prebuilt|library|select FACTS RESULT\n"
    "ixbridge's CMake modules run this program; `man ixbridge-plan` describes it.\n";

static const char *make_outcome(struct arena *arena, const struct facts *facts,
                                struct outcome *outcome) {
    *outcome = (struct outcome){facts, plan_make(arena, &facts->input), .profile_text = ""};
    const char *path = lines_value(&facts->records, "profile");
    if (path && !outcome->plan.error) {
        struct profile_file file = profile_file_read(arena, path, facts, &outcome->plan);
        if (file.error)
            return file.error;
        struct plan_input input = facts->input;
        input.profile = &file.profile;
        outcome->plan = plan_make(arena, &input);
        outcome->profile_text = file.text;
        outcome->profile_retry = file.retry;
    }
    if (!outcome->plan.error)
        outcome->record = record_of(arena, facts, &outcome->plan, outcome->profile_text);
    return outcome->plan.error;
}

struct pending_file {
    const char *path;
    struct text *content;
};

// Nothing is written until all of it is known.
struct pending_files {
    struct arena *arena;
    LIST_OF(struct pending_file);
};

static struct text *add_file(struct pending_files *files, const char *folder, const char *name) {
    struct text *content = ARENA_NEW(files->arena, struct text, 1);
    content->arena = files->arena;
    LIST_PUSH(files->arena, files,
              (struct pending_file){path_join(files->arena, folder, name), content});
    return content;
}

// What follows from the table alone.
static void add_listing(struct pending_files *files, struct text *result,
                        const struct facts *facts) {
    const char *folder = lines_value(&facts->records, "generated");
    write_cmake_table(result, &facts->table);
    if (!folder)
        return;
    write_operator_table(add_file(files, folder, "core/table.c"), &facts->table);
    write_export_map(add_file(files, folder, "ixbridge.map"), &facts->table);
    write_manifest(add_file(files, folder, "ixbridge.exports"), &facts->table);
}

static void add_library_sources(struct pending_files *files, const struct outcome *outcome) {
    const struct table *table = &outcome->facts->table;
    const char *folder = facts_text(outcome->facts, "generated");
    write_candidates(add_file(files, folder, "core/candidates.c"), outcome);
    write_profile_settings(add_file(files, folder, "core/profile_settings.c"), outcome);
    for (size_t i = 0; i < table->providers.count; i++) {
        const struct table_provider *provider = table->providers.items[i];
        const char *name = path_join(files->arena, provider->name, "prototypes.h");
        if (provider->probed)
            write_prototypes(add_file(files, folder, name), outcome, provider);
    }
}

// What keeps the operator off the card, or NULL.
static const char *why_not_on_card(struct arena *arena, const struct facts *facts,
                                   const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    if (!pick || !plan_serves_card(pick->provider))
        return pick ? pick->provider->name : "none";
    const char *unreachable = facts->unreachable[pick->provider->rank];
    for (size_t i = 0; unreachable && i < decision->route.count; i++) {
        const struct table_provider *other = decision->route.items[i]->provider;
        if (string_equal(other->memory, "cuda") && !facts->unreachable[other->rank])
            return NULL;
    }
    return unreachable ? arena_printf(arena, "%s, %s", pick->provider->name, unreachable) : NULL;
}

static const char *operators_off_card(struct arena *arena, const struct outcome *outcome) {
    const struct table_tier *last = outcome->facts->card_tier;
    struct strings faults = {0};
    for (size_t i = 0; last && i < outcome->plan.decisions.count; i++) {
        const struct plan_decision *decision = &outcome->plan.decisions.items[i];
        const char *why = why_not_on_card(arena, outcome->facts, decision);
        if (why && decision->op->tier->rank <= last->rank)
            strings_add(arena, &faults, arena_printf(arena, "%s (%s)", decision->op->name, why));
    }
    return strings_join(arena, &faults, ", ");
}

static void add_conclusions(struct pending_files *files, struct text *result,
                            struct outcome *outcome) {
    struct arena *arena = files->arena;
    const char *reused = lines_value(&outcome->facts->records, "reuse");
    if (reused)
        record_adopt_routes(arena, reused, &outcome->plan);
    write_report(add_file(files, "", facts_text(outcome->facts, "report-file")), outcome);
    struct text summary = {.arena = arena};
    write_summary(&summary, outcome);
    write_cmake_variable(result, "SUMMARY", text_string(&summary));
    write_cmake_variable(result, "WARNINGS", strings_join(arena, &outcome->plan.warnings, "\n"));
    write_cmake_variable(result, "OFF_CARD", operators_off_card(arena, outcome));
}

static const char *add_plan(struct pending_files *files, struct text *result, const char *step,
                            struct facts *facts) {
    facts->input.single_source = string_equal(step, "select");
    struct outcome outcome;
    const char *error = facts_check_answers(files->arena, facts);
    if (!error)
        error = make_outcome(files->arena, facts, &outcome);
    if (error)
        return error;
    if (string_equal(step, "prebuilt")) {
        struct prebuilt_choice choice =
            prebuilt_choose(files->arena, facts, &outcome.plan, outcome.record);
        write_cmake_prebuilt(result, &choice);
        return choice.error;
    }
    write_cmake_plan(result, &outcome);
    if (string_equal(step, "library"))
        add_library_sources(files, &outcome);
    if (string_equal(step, "select"))
        write_prototypes(add_file(files, "", facts_text(facts, "header-file")), &outcome, NULL);
    if (!string_equal(step, "pick"))
        add_conclusions(files, result, &outcome);
    return NULL;
}

static const char *run_step(struct arena *arena, const char *step, const char *facts_path,
                            const char *result_path) {
    struct pending_files files = {.arena = arena};
    struct text *result = add_file(&files, "", result_path);
    struct facts facts = {0};
    const char *error = facts_read(arena, facts_path, &facts);
    if (!error && string_equal(step, "list"))
        add_listing(&files, result, &facts);
    else if (!error)
        error = add_plan(&files, result, step, &facts);
    for (size_t i = 0; !error && i < files.count; i++)
        error = file_write(files.items[i].path, files.items[i].content);
    return error;
}

int main(int argc, char **argv) {
    if (argc == 2 && string_equal(argv[1], "--version"))
        return puts("ixbridge-plan " PLAN_SOURCES_DIGEST) < 0;
    if (argc == 2 && string_equal(argv[1], "--help"))
        return fputs(usage, stdout) < 0;
    if (argc != 4 || !string_among(argv[1], "list pick prebuilt library select")) {
        fputs(usage, stderr);
        return 2;
    }
    struct arena arena = {0};
    const char *error = run_step(&arena, argv[1], argv[2], argv[3]);
    if (error)
        fprintf(stderr, "%s\n", without_controls(&arena, error, "\n"));
    arena_release(&arena);
    return error ? 1 : 0;
}
