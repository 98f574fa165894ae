#include "judge/baseline.h"

#include "common/json_reader.h"
#include "common/path.h"
#include "common/textfile.h"
#include "read/store.h"

enum {
    BASELINE_MAX_SIZE = 256 << 20
};

static const char *lasting_path(struct arena *arena, const char *root, const char *path) {
    const char *member = strstr(path, STORE_MEMBER_MARK);
    if (member)
        return member + strlen(STORE_MEMBER_MARK);
    path = path_normal(arena, path);
    if (!path_within(path, root))
        return path;
    return path + strlen(root) + (path[strlen(root)] == '/');
}

const char *baseline_id(struct arena *arena, const char *root, struct old_finding finding) {
    const char *subject = finding.subject ? finding.subject : "";
    return arena_printf(arena, "%s/%s %s %s", finding.code, finding.cause,
                        finding.file && *finding.file ? lasting_path(arena, root, finding.file)
                                                      : "",
                        *subject == '/' ? lasting_path(arena, root, subject) : subject);
}

static const char *string_member(const struct json_value *object, const char *key) {
    const struct json_value *member = json_member(object, key);
    return member ? member->string : NULL;
}

const char *baseline_read(struct arena *arena, const char *path, const char *root,
                          struct baseline *baseline) {
    static const char no_report[] = "it is not the output of `bridgecheck verify --json`";
    const char *error = NULL, *text = textfile_read(arena, path, BASELINE_MAX_SIZE, &error);
    const struct json_value *report = text ? json_parse(arena, text, &error) : NULL;
    if (!report)
        return text ? arena_printf(arena, "%s (%s)", no_report, error) : error;
    const struct json_value *schema = json_member(report, "schema");
    const struct json_value *findings = json_member(report, "findings");
    if (!schema || schema->number != 1)
        return arena_printf(arena, "%s (its \"schema\" is not 1)", no_report);
    if (!findings || findings->kind != JSON_ARRAY || !json_member(report, "files"))
        return no_report;
    for (size_t i = 0; i < findings->count; i++) {
        const struct json_value *item = &findings->items[i];
        struct old_finding *old = ARENA_NEW(arena, struct old_finding, 1);
        *old = (struct old_finding){.id = string_member(item, "id"),
                                    .code = string_member(item, "code"),
                                    .cause = string_member(item, "cause"),
                                    .file = string_member(item, "file"),
                                    .subject = string_member(item, "subject")};
        if (!old->code || !old->cause || !old->file || !old->subject)
            return no_report;
        if (string_equal(old->code, "usage"))
            return "the run that wrote it was refused, and checked nothing";
        if (!old->id) // 0.1.0 wrote none
            old->id = baseline_id(arena, root, *old);
        if (map_add(arena, &baseline->by_id, old->id, old) == old)
            LIST_PUSH(arena, baseline, old);
    }
    return NULL;
}

bool baseline_meet(const struct baseline *baseline, const char *id) {
    struct old_finding *old = map_get(&baseline->by_id, id);
    if (old)
        old->still_there = true;
    return old != NULL;
}
