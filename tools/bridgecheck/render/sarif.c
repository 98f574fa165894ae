// SARIF as GitHub's code scanning takes it, which asks for more than the standard does.
#include "render/reporters.h"

#include "common/path.h"

#include <ctype.h>
#include <unistd.h>

enum {
    SARIF_MOST_RESULTS = 25000 // GitHub refuses a run that has more
};

struct sarif_result {
    const struct finding *finding;
    const char *checked; // a checked file that has the finding, or else any; may be NULL
};

struct sarif_results {
    LIST_OF(struct sarif_result);
};

// Paths count from the root of the repository, wherever in it the command is run.
static const char *repository_root(struct arena *arena) {
    const char *here = path_normal(arena, ".");
    for (const char *folder = here; folder[1]; folder = path_folder(arena, folder))
        if (access(path_join(arena, folder, ".git"), F_OK) == 0)
            return folder;
    return here;
}

// A member is located at its package, since a URI must name a file that is there.
static const char *file_on_disk(struct arena *arena, const char *path) {
    const char *mark = strstr(path, STORE_MEMBER_MARK);
    return path_normal(arena, mark ? arena_copy(arena, path, (size_t)(mark - path)) : path);
}

// A library outside the repository gives way to the checked file that loads it.
static const char *location_of(struct arena *arena, const char *root, struct sarif_result result) {
    const char *own = result.finding->file ? file_on_disk(arena, result.finding->file) : NULL;
    const char *checked = file_on_disk(arena, result.checked ? result.checked : ".");
    const char *path =
        !own || (result.checked && !path_within(own, root) && path_within(checked, root)) ? checked
                                                                                          : own;
    if (!path_within(path, root))
        return path;
    path = path_relative(arena, root, path);
    return *path ? path : ".";
}

static const char *uri_of(struct arena *arena, const char *path) {
    struct text uri = {.arena = arena};
    text_add(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_printf(&uri, isalnum(*at) || strchr("-._~/!+", *at) ? "%c" : "%%%02X", *at);
    return text_string(&uri);
}

// GitHub does not read `suppressions`, and would open an alert for what is ignored or known.
static struct sarif_results results_of(const struct report *report) {
    struct arena *arena = report->arena;
    const char **checked = ARENA_NEW(arena, const char *, report->findings.count);
    for (size_t i = report->files.count; i-- > 0;)
        for (size_t n = 0; n < report->files.items[i].findings.count; n++)
            checked[report->files.items[i].findings.items[n]] = report->files.items[i].path;
    size_t failing = 0;
    for (size_t i = 0; i < report->findings.count; i++)
        failing += report_fails_on(report, &report->findings.items[i]);
    size_t room_for_others = failing < SARIF_MOST_RESULTS ? SARIF_MOST_RESULTS - failing : 0;
    struct sarif_results results = {0};
    for (size_t i = 0; i < report->findings.count && results.count < SARIF_MOST_RESULTS; i++) {
        const struct finding *finding = &report->findings.items[i];
        bool fails = report_fails_on(report, finding);
        if (finding->ignored || finding->known || (!fails && !room_for_others))
            continue;
        room_for_others -= !fails;
        const char *any =
            !finding->file && report->files.count ? report->files.items[0].path : NULL;
        LIST_PUSH(arena, &results, (struct sarif_result){finding, checked[i] ? checked[i] : any});
    }
    return results;
}

static void write_sarif_text(struct json *json, const char *key, const char *text) {
    json_begin_object(json, key);
    json_string(json, "text", text);
    json_end_object(json);
}

static const char *rule_id(struct arena *arena, const struct finding *finding) {
    return arena_printf(arena, "%s/%s", finding->code, finding->cause);
}

static void write_sarif_rule(struct json *json, struct arena *arena,
                             const struct finding *finding) {
    const char *summary = policy_summary(finding->code);
    json_begin_object(json, NULL);
    json_string(json, "id", rule_id(arena, finding));
    write_sarif_text(json, "shortDescription", summary);
    write_sarif_text(json, "fullDescription",
                     arena_printf(arena, "%s. The cause is '%s'.", summary, finding->cause));
    write_sarif_text(json, "help",
                     arena_printf(arena,
                                  "Each message ends with its fix. ixbridge's docs/bridgecheck.md "
                                  "explains the cause '%s' under '%s'.",
                                  finding->cause, finding->code));
    json_end_object(json);
}

static void write_sarif_tool(struct json *json, struct arena *arena,
                             const struct sarif_results *results) {
    struct map written = {0};
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_string(json, "name", "bridgecheck");
    json_string(json, "version", BRIDGECHECK_VERSION);
    json_begin_array(json, "rules");
    for (size_t i = 0; i < results->count; i++) {
        const struct finding *finding = results->items[i].finding;
        if (map_add(arena, &written, rule_id(arena, finding), finding) == finding)
            write_sarif_rule(json, arena, finding);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

// A binary has no lines, but GitHub requires a region.
static void write_sarif_location(struct json *json, const char *uri) {
    static const char *const corners[] = {"startLine", "startColumn", "endLine", "endColumn"};
    json_begin_array(json, "locations");
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_string(json, "uri", uri);
    json_end_object(json);
    json_begin_object(json, "region");
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        json_integer(json, corners[i], 1);
    json_end_object(json);
    json_end_object(json);
    json_end_object(json);
    json_end_array(json);
}

// GitHub tells alerts apart by primaryLocationLineHash alone. This one is the id's FNV-1a hash.
static void write_sarif_fingerprints(struct json *json, struct arena *arena, const char *id) {
    unsigned long long hash = string_hash(id);
    json_begin_object(json, "partialFingerprints");
    json_string(json, "primaryLocationLineHash", arena_printf(arena, "%016llx:1", hash));
    json_string(json, "bridgecheck/v2", id);
    json_end_object(json);
}

static void write_sarif_result(struct json *json, const struct report *report, const char *root,
                               struct sarif_result result) {
    struct arena *arena = report->arena;
    const struct finding *finding = result.finding;
    json_begin_object(json, NULL);
    json_string(json, "ruleId", rule_id(arena, finding));
    json_string(json, "level",
                report_fails_on(report, finding) ? "error"
                                                 : report_severity_name(finding->severity));
    write_sarif_text(json, "message",
                     arena_printf(arena, "%s%s%s. Fix: %s", finding->file ? finding->file : "",
                                  finding->file ? ": " : "", finding->message,
                                  finding->hint ? finding->hint : "none"));
    write_sarif_location(json, uri_of(arena, location_of(arena, root, result)));
    write_sarif_fingerprints(json, arena, finding->id ? finding->id : finding->message);
    if (report->baseline)
        json_string(json, "baselineState", "new");
    json_end_object(json);
}

// A wrong call is a failure of the run, and no result about some file.
static void write_sarif_invocation(struct json *json, const struct finding *refusal) {
    json_begin_array(json, "invocations");
    json_begin_object(json, NULL);
    json_bool(json, "executionSuccessful", !refusal);
    if (refusal) {
        json_begin_array(json, "toolExecutionNotifications");
        json_begin_object(json, NULL);
        json_string(json, "level", "error");
        write_sarif_text(json, "message", refusal->message);
        json_end_object(json);
        json_end_array(json);
    }
    json_end_object(json);
    json_end_array(json);
}

void sarif_write(struct json *json, const struct report *report) {
    bool refused = report->findings.count && string_equal(report->findings.items[0].code, "usage");
    struct sarif_results results = refused ? (struct sarif_results){0} : results_of(report);
    const char *root = repository_root(report->arena);
    json_begin_object(json, NULL);
    json_string(json, "$schema",
                "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                "sarif-schema-2.1.0.json");
    json_string(json, "version", "2.1.0");
    json_begin_array(json, "runs");
    json_begin_object(json, NULL);
    write_sarif_tool(json, report->arena, &results);
    write_sarif_invocation(json, refused ? report->findings.items : NULL);
    json_begin_array(json, "results");
    for (size_t i = 0; i < results.count; i++)
        write_sarif_result(json, report, root, results.items[i]);
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
    json_end_object(json);
}
