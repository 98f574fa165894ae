#include "judge/baseline.h"

#include "common/json_reader.h"
#include "common/path.h"
#include "common/textfile.h"
#include "common/utf8.h"
#include "read/store.h"

#include <ctype.h>

enum {
    BASELINE_MAX_SIZE = 256 << 20
};

// As JSON gives it back.
static const char *valid_text(struct arena *arena, const char *bytes) {
    struct text text = {.arena = arena};
    for (size_t length = 0; *bytes; bytes += length ? length : 1) {
        uint32_t character = 0;
        length = utf8_decode(bytes, &character);
        text_append(&text, length ? bytes : "\xef\xbf\xbd", length ? length : 3);
    }
    return text_string(&text);
}

// Without its version. A wheel keeps its tags, which tell the builds of one release apart.
static const char *lasting_package(struct arena *arena, const char *name) {
    struct strings fields = strings_split(arena, name, "-");
    size_t length = 0;
    while (name[length] && !(strchr("-_", name[length]) && isdigit(name[length + 1] & 0xff)))
        length++;
    const char *stem = arena_copy(arena, name, length);
    if (!string_ends(name, ".whl") || fields.count < 5)
        return stem;
    return arena_printf(arena, "%s-%s-%s", stem, fields.items[fields.count - 2],
                        fields.items[fields.count - 1]);
}

static const char *lasting_path(struct arena *arena, const char *root, const char *path) {
    const char *member = strstr(path, STORE_MEMBER_MARK);
    if (member) {
        const char *package = path_name(arena_copy(arena, path, (size_t)(member - path)));
        return arena_printf(arena, "%s%s", lasting_package(arena, package), member);
    }
    path = path_normal(arena, path);
    if (!path_within(path, root))
        return path;
    return path + strlen(root) + (path[strlen(root)] == '/');
}

const char *baseline_file_id(struct arena *arena, const char *root, const char *path) {
    return path && *path ? valid_text(arena, lasting_path(arena, root, path)) : "";
}

const char *baseline_id(struct arena *arena, const char *root, struct old_finding finding) {
    const char *subject = finding.subject ? finding.subject : "";
    return arena_printf(arena, "%s/%s %s %s", finding.code, finding.cause,
                        baseline_file_id(arena, root, finding.file),
                        *subject == '/' ? baseline_file_id(arena, root, subject)
                                        : valid_text(arena, subject));
}

static int gravity_of(const char *severity) {
    return string_equal(severity, "error") ? 2 : string_equal(severity, "warning");
}

static const char *detail_key(struct arena *arena, const char *id, const char *list,
                              const char *item) {
    return arena_printf(arena, "%s\n%s\n%s", id, list, valid_text(arena, item));
}

static void read_details(struct arena *arena, struct baseline *baseline, const char *id,
                         const struct json_value *finding, const char *list) {
    const struct json_value *items = json_member(finding, list);
    for (size_t i = 0; items && i < items->count; i++)
        if (items->items[i].string)
            map_add(arena, &baseline->details, detail_key(arena, id, list, items->items[i].string),
                    id);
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
        struct old_finding *first = map_add(arena, &baseline->by_id, old->id, old);
        if (first == old)
            LIST_PUSH(arena, baseline, old);
        const char *severity = string_member(item, "own_severity");
        severity = severity ? severity : string_member(item, "severity");
        if (gravity_of(severity) > gravity_of(first->severity))
            first->severity = severity;
        first->names_users |= json_member(item, "met_by") != NULL;
        read_details(arena, baseline, old->id, item, "met_by");
        read_details(arena, baseline, old->id, item, "symbols");
    }
    return NULL;
}

bool baseline_meet(const struct baseline *baseline, struct meeting meeting) {
    struct old_finding *old = map_get(&baseline->by_id, meeting.id);
    if (!old)
        return false;
    old->still_there = true;
    struct arena scratch = {0};
    bool known =
        gravity_of(meeting.severity) <= gravity_of(old->severity) &&
        (!meeting.user || !old->names_users ||
         map_get(&baseline->details, detail_key(&scratch, meeting.id, "met_by", meeting.user)));
    for (size_t i = 0; known && i < meeting.symbols->count; i++)
        known = map_get(&baseline->details,
                        detail_key(&scratch, meeting.id, "symbols", meeting.symbols->items[i]));
    arena_release(&scratch);
    return known;
}
