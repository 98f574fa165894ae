#include "render/reporters.h"

#include <ctype.h>

static const char *uri_of(struct arena *arena, const char *path) {
    struct text uri = {.arena = arena};
    text_add(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_printf(&uri, isalnum(*at) || strchr("-._~/!+", *at) ? "%c" : "%%%02X", *at);
    return text_string(&uri);
}

static void write_sarif_text(struct json *json, const char *key, const char *text) {
    json_begin_object(json, key);
    json_string(json, "text", text);
    json_end_object(json);
}

static const char *rule_id(struct arena *arena, const struct finding *finding) {
    return arena_printf(arena, "%s/%s", finding->code, finding->cause);
}

static void write_sarif_tool(struct json *json, const struct report *report) {
    struct strings ids = {0};
    for (size_t i = 0; i < report->findings.count; i++)
        strings_add_once(report->arena, &ids, rule_id(report->arena, &report->findings.items[i]));
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_string(json, "name", "bridgecheck");
    json_string(json, "version", BRIDGECHECK_VERSION);
    json_begin_array(json, "rules");
    for (size_t i = 0; i < ids.count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "id", ids.items[i]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

static void write_sarif_location(struct json *json, const char *uri) {
    json_begin_array(json, "locations");
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_string(json, "uri", uri);
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
    json_end_array(json);
}

static void write_sarif_result(struct json *json, const struct report *report,
                               const struct finding *finding) {
    struct arena *arena = report->arena;
    json_begin_object(json, NULL);
    json_string(json, "ruleId", rule_id(arena, finding));
    json_string(json, "level",
                report_fails_on(report, finding) ? "error"
                                                 : report_severity_name(finding->severity));
    write_sarif_text(json, "message",
                     finding->hint
                         ? arena_printf(arena, "%s. Fix: %s", finding->message, finding->hint)
                         : finding->message);
    if (finding->file)
        write_sarif_location(json, uri_of(arena, finding->file));
    if (finding->id) {
        json_begin_object(json, "partialFingerprints");
        json_string(json, "bridgecheck/v1", finding->id);
        json_end_object(json);
    }
    if (report->baseline)
        json_string(json, "baselineState", finding->known ? "unchanged" : "new");
    json_begin_array(json, "suppressions");
    if (finding->ignored) {
        json_begin_object(json, NULL);
        json_string(json, "kind", "external");
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void sarif_write(struct json *json, const struct report *report) {
    bool refused = report->findings.count && string_equal(report->findings.items[0].code, "usage");
    json_begin_object(json, NULL);
    json_string(json, "$schema",
                "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                "sarif-schema-2.1.0.json");
    json_string(json, "version", "2.1.0");
    json_begin_array(json, "runs");
    json_begin_object(json, NULL);
    write_sarif_tool(json, report);
    json_begin_array(json, "invocations");
    json_begin_object(json, NULL);
    json_bool(json, "executionSuccessful", !refused);
    json_end_object(json);
    json_end_array(json);
    json_begin_array(json, "results");
    for (size_t i = 0; i < report->findings.count; i++)
        write_sarif_result(json, report, &report->findings.items[i]);
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
    json_end_object(json);
}
