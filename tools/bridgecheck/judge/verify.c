#include "judge/verify.h"

#include "judge/checks.h"

// A library that a run path leads to ships with the file. The system's own are the target's affair.
static void check_ceilings(struct report *report, const struct closure *closure,
                           const struct ceilings *ceilings) {
    const struct scope *own = &closure_target_stage(closure)->own;
    for (size_t i = 0; ceilings->count && i < own->count; i++) {
        const struct loaded *loaded = own->items[i];
        if (loaded == closure->target ||
            (loaded->place.owner && loaded->stage->kind == STAGE_TARGET &&
             !platform_is_system_path(closure->search.platform, loaded->library.path)))
            floors_check(report, loaded->library, ceilings);
    }
}

static void run_checks(struct report *report, const struct closure *closure,
                       const struct demands *demands, struct file_result *result) {
    struct library file = closure->target->library;
    struct binding binding = binding_resolve(closure);
    struct triage triage = triage_references(closure, &binding);
    result->libraries = closure_needs(closure).count;
    result->bound = binding.bound;
    result->assumed = triage.provided.count + triage.python.count;
    result->torch = closure->torch.package;
    struct misses misses = explain_references(closure, &triage.undefined);

    check_torch(report, closure, &misses);
    check_libraries(report, closure, &triage.blocked);
    check_versions(report, closure, &binding);
    check_ceilings(report, closure, &demands->ceilings);
    check_manylinux(report, closure);
    check_leftovers(report, closure);
    check_symbols(report, closure, &binding, &misses);
    check_assumptions(report, closure, &triage);
    check_tls(report, closure, &binding);
    check_ifuncs(report, closure, &binding.indirect);
    check_module(report, closure, demands->import);
    check_run_paths(report, closure, &demands->forbidden_folders);
    check_flags(report, closure);
    check_program(report, closure, &binding.pinned);
    check_runtimes(report, closure);
    check_interposition(report, closure, &binding.diverted);
    check_device(report, file, &demands->architectures, result);

    struct map attributes = {0};
    if (demands->load)
        result->load = check_load(report, closure, demands, &triage);
    if (demands->import)
        result->import = check_import(report, closure, demands, &attributes);
    bool imported = result->import && string_among(result->import, "passed shadowed");
    result->tier = check_exports(report, file, demands, imported ? &attributes : NULL);
}

void verify_file(struct report *report, struct system *system, const struct demands *demands,
                 struct library file) {
    struct file_result result = {.path = store_shown(system->store, file.path)};
    size_t failures = report->failures;
    struct arena arena = {0};
    report->latest = (struct finding_numbers){0};
    report->checking = report_file_ids(report, file.path);
    if (file.object->defect.cause)
        report_defect(report, SEVERITY_ERROR, file, (struct strings){0});
    else
        run_checks(report, closure_build(&arena, system, file), demands, &result);
    arena_release(&arena);
    report->checking = (struct file_ids){0};
    result.ok = report->failures == failures;
    result.findings = report->latest;
    LIST_PUSH(report->arena, &report->files, result);
}

void verify_finish(struct report *report, const struct demands *demands) {
    floors_check_unapplied(report, &demands->ceilings);
    check_any_device_code(report, &demands->architectures);
    check_any_loaded(report, demands);
    note_ignored_symbols(report);
}
