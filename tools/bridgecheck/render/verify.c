#include "render/answers.h"

#include "common/lines.h"

#include <unistd.h>

enum {
    SHOWN_FILES = 5
};

static void write_file_json(struct output *output, const struct file_result *file) {
    struct json *json = &output->json;
    json_begin_object(json, NULL);
    json_string(json, "path", file->path);
    json_string(json, "tier", file->tier);
    json_bool(json, "ok", file->ok);
    json_integer(json, "libraries", (long long)file->libraries);
    json_integer(json, "checked", (long long)file->bound);
    json_integer(json, "assumed", (long long)file->assumed);
    output_strings(output, "architectures", &file->architectures);
    json_string(json, "torch", file->torch);
    json_string(json, "load", file->load);
    json_string(json, "import", file->import);
    json_end_object(json);
}

// `more` ends the line.
static void write_file_text(struct arena *arena, const struct terminal *terminal,
                            const struct file_result *file, const char *more) {
    struct strings facts = {0};
    if (file->tier)
        strings_add(arena, &facts, arena_printf(arena, "tier %s", file->tier));
    if (file->libraries || file->ok)
        strings_add(arena, &facts,
                    arena_printf(arena, "%zu librar%s, %zu import%s bound", file->libraries,
                                 file->libraries == 1 ? "y" : "ies", file->bound,
                                 string_plural(file->bound)));
    if (file->assumed)
        strings_add(arena, &facts, arena_printf(arena, "%zu assumed", file->assumed));
    if (file->torch)
        strings_add(arena, &facts, "after import torch");
    if (file->architectures.count)
        strings_add(arena, &facts,
                    arena_printf(arena, "device code for %s",
                                 strings_join(arena, &file->architectures, " and ")));
    if (file->load)
        strings_add(arena, &facts, arena_printf(arena, "load %s", file->load));
    if (file->import)
        strings_add(arena, &facts, arena_printf(arena, "import %s", file->import));
    terminal_write(terminal, file->ok ? STYLE_GREEN : STYLE_RED, file->ok ? "ok: " : "failed: ");
    terminal_write(terminal, STYLE_BOLD, file->path);
    terminal_printf(terminal, STYLE_PLAIN, "%s%s%s%s\n", facts.count ? ": " : "",
                    strings_join(arena, &facts, ", "), *more ? "; " : "", more);
}

struct old_findings {
    LIST_OF(const struct old_finding *);
};

static struct old_findings findings_gone(const struct report *report) {
    struct old_findings gone = {0};
    for (size_t i = 0; report->baseline && i < report->baseline->count; i++)
        if (!report->baseline->items[i]->still_there)
            LIST_PUSH(report->arena, &gone, report->baseline->items[i]);
    return gone;
}

static const char *totals_of(const struct report *report) {
    size_t severities[SEVERITY_NOTE + 1] = {0}, ignored = 0, known = 0;
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        severities[finding->severity]++;
        ignored += finding->ignored;
        known += finding->known && !finding->ignored;
    }
    const struct {
        size_t count;
        const char *noun, *rest;
    } totals[] = {
        {severities[SEVERITY_ERROR], "error", ""},
        {severities[SEVERITY_WARNING], "warning", ""},
        {severities[SEVERITY_NOTE] - ignored - known, "note", ""},
        {ignored, "finding", " ignored"},
        {report->unchecked, "symbol", " unchecked"},
        {known, "finding", " in the baseline"},
        {findings_gone(report).count, "finding", " gone"},
        {report->excluded, "path", " excluded"},
        {report->passed_over, "other file", " passed over"},
    };
    struct strings parts = {0};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (totals[i].count || i <= SEVERITY_WARNING)
            strings_add(report->arena, &parts,
                        arena_printf(report->arena, "%zu %s%s%s", totals[i].count, totals[i].noun,
                                     string_plural(totals[i].count), totals[i].rest));
    return strings_join(report->arena, &parts, ", ");
}

static void write_gone_text(const struct output *output, const struct report *report) {
    struct old_findings gone = findings_gone(report);
    size_t shown = output->quiet                             ? 0
                   : output->all || gone.count < SHOWN_FILES ? gone.count
                                                             : SHOWN_FILES;
    for (size_t i = 0; i < shown; i++) {
        const struct old_finding *old = gone.items[i];
        terminal_write(&output->terminal, STYLE_GREEN, "gone: ");
        terminal_printf(&output->terminal, STYLE_PLAIN, "%s: %s (%s): %s\n", old->file, old->code,
                        old->cause, old->subject);
    }
    if (shown && shown < gone.count)
        terminal_printf(&output->terminal, STYLE_DIM, "and %zu more are gone (--all lists them)\n",
                        gone.count - shown);
}

// The verdicts come last, where the eye is. Among many files, only the first to fail get a line.
static void write_verdicts(const struct output *output, const struct report *report) {
    const struct terminal *terminal = &output->terminal;
    size_t count = report->files.count, failed = 0;
    bool ok = !report->failures;
    if (count == 1 && report->files.items[0].ok == ok) {
        write_file_text(report->arena, terminal, report->files.items, totals_of(report));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct file_result *file = &report->files.items[i];
        failed += !file->ok;
        if (file->ok ? !output->quiet && (output->all || count <= SHOWN_FILES)
                     : output->all || failed <= SHOWN_FILES)
            write_file_text(report->arena, terminal, file, "");
    }
    terminal_write(terminal, ok ? STYLE_GREEN : STYLE_RED, ok ? "ok: " : "failed: ");
    if (failed)
        terminal_printf(terminal, STYLE_BOLD, "%zu of ", failed);
    terminal_printf(terminal, STYLE_BOLD, "%zu file%s%s; %s\n", count, string_plural(count),
                    ok || failed ? "" : " checked", totals_of(report));
}

static void write_verify_json(struct output *output, const struct report *report) {
    struct json *json = &output->json;
    json_begin_array(json, "files");
    for (size_t i = 0; i < report->files.count; i++)
        write_file_json(output, &report->files.items[i]);
    json_end_array(json);
    json_integer(json, "id_form", BASELINE_ID_FORM);
    json_integer(json, "unchecked", (long long)report->unchecked);
    json_integer(json, "passed_over", (long long)report->passed_over);
    json_integer(json, "excluded", (long long)report->excluded);
    struct old_findings gone = findings_gone(report);
    json_begin_array(json, "gone");
    for (size_t i = 0; i < gone.count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "code", gone.items[i]->code);
        json_string(json, "cause", gone.items[i]->cause);
        json_string(json, "file", gone.items[i]->file);
        json_string(json, "subject", gone.items[i]->subject);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_verify_lines(FILE *out, const struct report *report) {
    for (size_t i = 0; i < report->files.count; i++)
        LINES_RECORD(out, "file", report->files.items[i].path, report->files.items[i].tier);
    struct old_findings gone = findings_gone(report);
    for (size_t i = 0; i < gone.count; i++)
        LINES_RECORD(out, "gone", gone.items[i]->code, gone.items[i]->cause, gone.items[i]->file,
                     gone.items[i]->subject);
}

// A report for CI goes to a file, and the job's log would not say why the job failed. Where both
// streams go to one file, the text would spoil the report.
static void repeat_failures(const struct output *output, const struct report *report) {
    struct stat answer, errors;
    if (!report->failures || fstat(fileno(output->terminal.out), &answer) != 0 ||
        fstat(STDERR_FILENO, &errors) != 0 ||
        (answer.st_dev == errors.st_dev && answer.st_ino == errors.st_ino))
        return;
    struct output log = output_open(stderr, FORMAT_TEXT);
    log.quiet = true;
    log.all = output->all;
    output_end(&log, report);
    write_verdicts(&log, report);
}

void render_verify(struct output *output, const struct report *report) {
    output_begin(output, !report->failures);
    if (output->format == FORMAT_JSON)
        write_verify_json(output, report);
    if (output->format == FORMAT_LINES)
        write_verify_lines(output->terminal.out, report);
    output_end(output, report);
    if (output->format == FORMAT_TEXT) {
        write_gone_text(output, report);
        write_verdicts(output, report);
    }
    if (output->format == FORMAT_SARIF || output->format == FORMAT_JUNIT)
        repeat_failures(output, report);
}
