#include "plan/prebuilt/inspect.h"

#include "common/child.h"
#include "common/path.h"
#include "common/textfile.h"
#include "plan/prebuilt/passes.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    CHECKER_SECONDS = 3600, // bridgecheck has shorter limits of its own for what it loads
    LEGACY_MANIFEST_MAX_BYTES = 1 << 16,
};

// The fields of a `finding` record in bridgecheck's --lines format.
enum {
    FIELD_SEVERITY = 1,
    FIELD_CODE = 2,
    FIELD_SUBJECT = 5,
    FIELD_MESSAGE = 6,
};

struct checker_reply {
    struct records records;
    bool passed;
    const char *breakdown; // why it gave no verdict, or NULL
};

static void add_checker_option(struct arena *arena, struct strings *options, const char *name,
                               const char *value) {
    if (!value)
        return;
    strings_add(arena, options, name);
    strings_add(arena, options, value);
}

static struct checker_reply ask_checker(struct arena *arena, const struct facts *facts,
                                        const char *command, const struct strings *options,
                                        const char *file) {
    struct strings argv = {0};
    strings_add(arena, &argv, facts_text(facts, "checker"));
    add_checker_option(arena, &argv, command, "--lines");
    if (options)
        strings_add_all(arena, &argv, options);
    strings_add(arena, &argv, file);
    strings_add(arena, &argv, NULL);
    struct child_result run = child_run(
        arena,
        &(struct child_request){.argv = argv.items, .seconds = CHECKER_SECONDS, .whole = true});
    struct checker_reply reply = {lines_parse(arena, text_string(&run.output)),
                                  child_succeeded(&run), NULL};
    const char *errors = text_string(&run.errors);
    if (run.end != CHILD_EXITED || run.code > 1)
        reply.breakdown = arena_printf(arena, "bridgecheck %s%s%.*s", child_describe(arena, &run),
                                       *errors ? ": " : "", (int)strcspn(errors, "\n"), errors);
    return reply;
}

// A `code` of NULL stands for any.
static bool is_error_finding(const struct strings *record, const char *code) {
    return record->count > FIELD_MESSAGE && string_equal(record->items[0], "finding") &&
           string_equal(record->items[FIELD_SEVERITY], "error") &&
           (!code || string_equal(record->items[FIELD_CODE], code));
}

static const char *first_checker_error(const struct checker_reply *reply, const char *code) {
    for (size_t i = 0; i < reply->records.count; i++)
        if (is_error_finding(&reply->records.items[i], code))
            return reply->records.items[i].items[FIELD_MESSAGE];
    return reply->breakdown;
}

const char *inspect_damage(struct arena *arena, const struct facts *facts, const char *library) {
    struct checker_reply reply = ask_checker(arena, facts, "verify", NULL, library);
    return first_checker_error(&reply, "bad-file");
}

// The first C string of the file in which `find` finds something, from that place on; or NULL.
static const char *find_string_in_file(struct arena *arena, const char *path,
                                       const char *(*find)(const char *string)) {
    FILE *file = fopen(path, "rb");
    char *string = NULL;
    size_t room = 0;
    const char *found = NULL;
    while (file && !found && getdelim(&string, &room, '\0', file) > 0)
        found = find(string);
    found = found ? arena_string(arena, found) : NULL;
    free(string);
    if (file)
        fclose(file);
    return found;
}

static const char *find_record_start(const char *string) {
    static const char mark[] = "ixbridge-build-record ";
    const char *start = strstr(string, mark);
    return start && isdigit((unsigned char)start[strlen(mark)]) ? start : NULL;
}

static const char *find_package_import(const char *string) {
    return string_ends(string, "ixbridge._native") ? string : NULL;
}

const char *inspect_record(struct arena *arena, const char *library) {
    return find_string_in_file(arena, library, find_record_start);
}

// The subject of such a finding is a line of the manifest: "::ix_linear | python:linear".
static bool reply_misses_operator(struct arena *arena, const struct checker_reply *reply,
                                  const char *name) {
    for (size_t i = 0; i < reply->records.count; i++) {
        const struct strings *record = &reply->records.items[i];
        if (is_error_finding(record, "missing-export") &&
            (string_among(arena_printf(arena, "::ix_%s", name), record->items[FIELD_SUBJECT]) ||
             string_among(arena_printf(arena, "python:%s", name), record->items[FIELD_SUBJECT])))
            return true;
    }
    return false;
}

const char *inspect_foreign_bridge(struct arena *arena, const struct facts *facts,
                                   const char *library) {
    if (find_string_in_file(arena, library, find_package_import))
        return "it only leads to an ixbridge package. Name that build or install";
    const char *manifest = facts_text(facts, "legacy-manifest"), *error = NULL, *tier = NULL;
    const char *listing = textfile_read(arena, manifest, LEGACY_MANIFEST_MAX_BYTES, &error);
    if (!listing)
        return arena_printf(arena, "it has no build record, and %s: %s", manifest, error);
    struct strings options = {0}, missing = {0};
    add_checker_option(arena, &options, "--manifest", manifest);
    struct checker_reply reply = ask_checker(arena, facts, "verify", &options, library);
    if (reply.breakdown)
        return arena_printf(arena, "it has no build record, and %s", reply.breakdown);
    for (size_t i = 0; i < facts->table.operators.count; i++)
        if (reply_misses_operator(arena, &reply, facts->table.operators.items[i]->name))
            strings_add(arena, &missing, facts->table.operators.items[i]->name);
    size_t listed = 0;
    for (const char *at = listing; (at = strstr(at, "\n::")); at++)
        listed++;
    if (missing.count == listed)
        return "it has no build record, and none of the operators";
    for (size_t i = 0; i < reply.records.count; i++)
        if (string_equal(reply.records.items[i].items[0], "file"))
            tier = lines_field(&reply.records.items[i], 2);
    return arena_printf(arena,
                        "it is a pybind11 bridge, without the C interface or a build record. "
                        "Its tier: %s. Missing operators: %s",
                        tier ? tier : "none",
                        missing.count > 0 ? strings_join(arena, &missing, ", ") : "none");
}

// A prebuilt keeps its run path, which may lead to another SDK or torch than the one chosen here.
static const char *stray_library(struct arena *arena, const struct facts *facts,
                                 const char *loaded) {
    struct strings folders = lines_values(arena, &facts->records, "run-path"), chosen = {0};
    for (size_t i = 0; i < folders.count; i++) {
        const char *own = path_real(arena, path_join(arena, folders.items[i], path_name(loaded)));
        if (own)
            strings_add(arena, &chosen, own);
    }
    if (chosen.count == 0 || strings_contain(&chosen, path_real(arena, loaded)))
        return NULL;
    return arena_printf(arena, "its run path leads to %s, and this host's is %s", loaded,
                        chosen.items[0]);
}

static struct strings loader_options(struct arena *arena, const struct facts *facts) {
    struct strings options = {0};
    strings_add(arena, &options, "--ignore-environment");
    add_checker_option(arena, &options, "--sysroot", lines_value(&facts->records, "sysroot"));
    return options;
}

// `inputs` are the files that the verdict depends on. A pass is kept, as a load may start Python.
static const char *verify_prebuilt_file(struct arena *arena, const struct facts *facts,
                                        const char *file, struct strings *options,
                                        const struct strings *inputs) {
    struct strings provided = lines_values(arena, &facts->records, "provided");
    for (size_t i = 0; i < provided.count; i++)
        add_checker_option(arena, options, "--provided", provided.items[i]);
    const char *folder = facts_text(facts, "passes-folder");
    const char *question = passes_question(arena, options, inputs);
    if (passes_hold(arena, folder, file, question))
        return NULL;
    struct checker_reply reply = ask_checker(arena, facts, "verify", options, file);
    if (reply.passed) {
        passes_keep(arena, folder, file, question);
        return NULL;
    }
    const char *error = first_checker_error(&reply, NULL);
    return arena_printf(arena, "it does not verify here: %s",
                        error ? error : "bridgecheck failed, and gave no reason");
}

static const char *verify_prebuilt(struct arena *arena, const struct facts *facts,
                                   const char *library, const char *module,
                                   struct strings *inputs) {
    const char *manifest = facts_text(facts, "manifest");
    const char *python = lines_value(&facts->records, "python");
    strings_add(arena, inputs, library);
    strings_add(arena, inputs, manifest);
    strings_add(arena, inputs, facts_text(facts, "checker"));
    struct strings options = loader_options(arena, facts);
    add_checker_option(arena, &options, "--manifest", manifest);
    add_checker_option(arena, &options, "--forbid-rpath", facts_text(facts, "build-folder"));
    if (lines_value(&facts->records, "needs-python"))
        add_checker_option(arena, &options, "--python", python);
    if (lines_value(&facts->records, "load"))
        strings_add(arena, &options, "--load");
    const char *reason = verify_prebuilt_file(arena, facts, library, &options, inputs);
    if (reason || !module)
        return reason;
    options = loader_options(arena, facts);
    add_checker_option(arena, &options, "--preload", library);
    add_checker_option(arena, &options, "--python", python);
    return verify_prebuilt_file(arena, facts, module, &options, inputs);
}

const char *inspect_loading(struct arena *arena, const struct facts *facts, const char *library,
                            const char *module, struct strings *watched) {
    struct strings options = loader_options(arena, facts), inputs = {0};
    struct checker_reply reply = ask_checker(arena, facts, "deps", &options, library);
    const char *reason = reply.breakdown;
    for (size_t i = 0; i < reply.records.count; i++) {
        const char *loaded = lines_field(&reply.records.items[i], 2);
        if (!loaded || !string_equal(reply.records.items[i].items[0], "library"))
            continue;
        strings_add(arena, &inputs, loaded);
        reason = reason ? reason : stray_library(arena, facts, loaded);
    }
    if (module)
        strings_add(arena, &inputs, module);
    for (size_t i = 0; i < inputs.count; i++)
        strings_add_once(arena, watched, inputs.items[i]);
    return reason ? reason : verify_prebuilt(arena, facts, library, module, &inputs);
}
