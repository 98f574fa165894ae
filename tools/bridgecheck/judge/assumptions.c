// Says what was taken on trust, so that a pass claims no more than was checked.
#include "judge/checks.h"

#include "resolve/extension.h"
#include "resolve/python.h"

static void note_assumed(struct report *report, const struct closure *closure,
                         const struct references *references, struct finding note) {
    struct arena *arena = closure->search.arena;
    note.severity = SEVERITY_NOTE;
    note.code = "assumed";
    note.file = closure->target->library.path;
    note.symbols = binding_names(arena, references);
    note.message =
        arena_printf(arena, "%zu symbol%s assumed, not checked, to come from %s",
                     note.symbols.count, note.symbols.count == 1 ? " is" : "s are", note.subject);
    report_add(report, &note);
}

static void warn_of_script(struct report *report, const struct closure *closure) {
    report_add(
        report,
        &(struct finding){
            .severity = SEVERITY_WARNING,
            .code = "skipped",
            .cause = "python",
            .file = closure->target->library.path,
            .subject = "--python",
            .message = arena_printf(closure->search.arena,
                                    "%s is a script, so the interpreter's version, suffixes, "
                                    "symbols and torch were not checked",
                                    closure->system->python->path),
            .hint = "pass the script's sys.executable, or let it run with --load or --import",
        });
}

void check_assumptions(struct report *report, const struct closure *closure,
                       const struct triage *triage) {
    struct arena *arena = closure->search.arena;
    struct strings provided = closure_provided(closure);
    if (provided.count)
        note_assumed(report, closure, &triage->provided,
                     (struct finding){.cause = "provided",
                                      .subject = strings_join(arena, &provided, ", "),
                                      .hint = "verify again on the host that supplies it"});
    const struct interpreter *python = closure->system->python;
    const char *hint = !python ? "pass --python EXE to check them"
                       : python->program.object
                           ? "pass an interpreter for the file's machine to --python"
                           : "--python names a script, which is not run; pass its sys.executable";
    if (python && !python->program.object &&
        (triage->python.count || extension_is_target(closure) || closure_needs_torch(closure)))
        warn_of_script(report, closure);
    if (triage->python.count)
        note_assumed(
            report, closure, &triage->python,
            (struct finding){.cause = "python", .subject = "the interpreter", .hint = hint});
}

// The symbols that a missing or bad library may define are part of its finding, and go with it.
void note_ignored_symbols(struct report *report) {
    struct arena *arena = report->arena;
    struct map symbols = {0};
    struct strings libraries = {0};
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        if (!finding->ignored || !finding->symbols.count ||
            !string_among(finding->code, "missing-library bad-file"))
            continue;
        strings_add_once(arena, &libraries, finding->subject);
        for (size_t s = 0; s < finding->symbols.count; s++)
            map_add(arena, &symbols, finding->symbols.items[s], finding);
    }
    report->unchecked = symbols.count;
    if (symbols.count)
        report_add(report,
                   &(struct finding){
                       .severity = SEVERITY_NOTE,
                       .code = "skipped",
                       .cause = "ignored",
                       .subject = "--ignore",
                       .message = arena_printf(arena, "%zu symbol%s went unchecked for want of %s",
                                               symbols.count, string_plural(symbols.count),
                                               strings_join(arena, &libraries, ", ")),
                       .hint = "pass -L to check them, or --provided to assume only those that the "
                               "library could have"});
}
