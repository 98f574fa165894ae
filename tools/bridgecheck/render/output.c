#include "render/output.h"

#include "common/lines.h"
#include "render/findings.h"
#include "render/reporters.h"

enum {
    JSON_SCHEMA = 1
};

struct output output_open(FILE *out, enum format format) {
    return (struct output){.format = format, .terminal = terminal_open(out), .json = {.out = out}};
}

void output_begin(struct output *output, bool ok) {
    if (output->format != FORMAT_JSON)
        return;
    json_begin_object(&output->json, NULL);
    json_integer(&output->json, "schema", JSON_SCHEMA);
    json_bool(&output->json, "ok", ok);
}

void output_strings(struct output *output, const char *key, const struct strings *strings) {
    json_begin_array(&output->json, key);
    for (size_t i = 0; i < strings->count; i++)
        json_string(&output->json, NULL, strings->items[i]);
    json_end_array(&output->json);
}

static void write_finding_json(struct output *output, const struct finding *f) {
    const char *const always[][2] = {{"severity", report_severity_name(f->severity)},
                                     {"code", f->code},
                                     {"cause", f->cause},
                                     {"file", f->file},
                                     {"subject", f->subject},
                                     {"message", f->message},
                                     {"hint", f->hint}};
    const char *const optional[][2] = {{"library", f->library},
                                       {"wanted", f->wanted},
                                       {"offered", f->offered},
                                       {"root", f->root},
                                       {"id", f->id}};
    json_begin_object(&output->json, NULL);
    for (size_t i = 0; i < COUNT_OF(always); i++)
        json_string(&output->json, always[i][0], always[i][1] ? always[i][1] : "");
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        if (optional[i][1])
            json_string(&output->json, optional[i][0], optional[i][1]);
    if (f->own_severity != f->severity && f->id)
        json_string(&output->json, "own_severity", report_severity_name(f->own_severity));
    if (f->met_by.count)
        output_strings(output, "met_by", &f->met_by);
    if (f->ignored)
        json_bool(&output->json, "ignored", true);
    if (f->known)
        json_bool(&output->json, "known", true);
    if (f->evidence.count)
        output_strings(output, "evidence", &f->evidence);
    if (f->symbols.count)
        output_strings(output, "symbols", &f->symbols);
    if (f->searched.count)
        output_strings(output, "searched", &f->searched);
    json_end_object(&output->json);
}

static void write_finding_records(struct output *output, const struct report *report) {
    if (output->format == FORMAT_JSON)
        json_begin_array(&output->json, "findings");
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *f = &report->findings.items[i];
        if (output->format == FORMAT_JSON)
            write_finding_json(output, f);
        else
            LINES_RECORD(output->terminal.out, "finding", report_severity_name(f->severity),
                         f->code, f->cause, f->file, f->subject, f->message, f->hint);
    }
    if (output->format == FORMAT_JSON) {
        json_end_array(&output->json);
        json_end_object(&output->json);
    }
}

void output_end(struct output *output, const struct report *report) {
    if (output->format == FORMAT_TEXT)
        findings_write(output, report);
    else if (output->format == FORMAT_SARIF)
        sarif_write(&output->json, report);
    else if (output->format == FORMAT_JUNIT)
        junit_write(output->terminal.out, report);
    else
        write_finding_records(output, report);
}
