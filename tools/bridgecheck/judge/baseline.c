#include "judge/baseline.h"

#include "common/path.h"
#include "common/textfile.h"
#include "judge/identity.h"
#include "read/package_kind.h"
#include "read/store.h"

#include <fnmatch.h>

enum {
    BASELINE_MAX_SIZE = 256 << 20
};

// All that the baseline's findings of one id say.
struct known {
    LIST_OF(struct old_finding *);
    int gravity; // the worst, before any policy
    struct map users, symbols, evidence;
    bool any_user, any_evidence; // the release that wrote it did not record them
    bool is_older;               // it is of a report whose ids have an older form
};

struct old_report {
    struct arena *arena;
    const char *root;
    bool is_older;
    struct map packages; // from a member's name to the checked files that have it
};

static int gravity_of(const char *severity) {
    return string_equal(severity, "error") ? 2 : string_equal(severity, "warning");
}

static const char *string_member(const struct json_value *object, const char *key) {
    const struct json_value *member = json_member(object, key);
    return member ? member->string : NULL;
}

// An older report has libx.so.1.2 where the SONAME is one of libx.so.1.2, libx.so.1 and libx.so.
static struct strings possible_ids(const struct old_report *report, const char *file) {
    struct strings ids = {0};
    strings_add(report->arena, &ids, file);
    while (report->is_older && fnmatch("*.so.*", path_name(file), 0) == 0) {
        file = arena_copy(report->arena, file, (size_t)(strrchr(file, '.') - file));
        strings_add(report->arena, &ids, file);
    }
    return ids;
}

static void add_user_ids(const struct old_report *report, struct known *known, const char *user) {
    struct strings ids = possible_ids(report, user);
    for (size_t i = 0; i < ids.count; i++)
        map_add(report->arena, &known->users, ids.items[i], known);
}

// An older id has lost its package's variant, which the report's list of files still has.
static void add_user(const struct old_report *report, struct known *known, const char *user) {
    const char *mark = report->is_older ? strstr(user, STORE_MEMBER_MARK) : NULL;
    const struct strings *paths = mark ? map_get(&report->packages, mark) : NULL;
    for (size_t i = 0; paths && i < paths->count; i++)
        add_user_ids(report, known, identity_of_file(report->arena, report->root, paths->items[i]));
    add_user_ids(report, known, user);
}

static void index_packages(struct old_report *report, const struct json_value *files) {
    for (size_t i = 0; files && i < files->count; i++) {
        const char *path = string_member(&files->items[i], "path");
        const char *mark = path ? strstr(path, STORE_MEMBER_MARK) : NULL;
        if (mark)
            strings_add(report->arena,
                        map_add(report->arena, &report->packages, mark,
                                ARENA_NEW(report->arena, struct strings, 1)),
                        path);
    }
}

static void add_names(struct arena *arena, struct map *names, const struct json_value *list) {
    for (size_t i = 0; list && i < list->count; i++)
        if (list->items[i].string)
            map_add(arena, names, list->items[i].string, list);
}

static void learn_finding(const struct old_report *report, struct baseline *baseline,
                          const char *id, struct old_finding *old, const struct json_value *item) {
    struct arena *arena = report->arena;
    struct known *known = map_add(arena, &baseline->by_id, id, ARENA_NEW(arena, struct known, 1));
    LIST_PUSH(arena, known, old);
    const char *severity = string_member(item, "own_severity");
    int gravity = gravity_of(severity ? severity : string_member(item, "severity"));
    if (report->is_older && string_equal(old->code, "skipped")) // an unrun --load was a note
        gravity += !gravity;
    if (report->is_older && string_equal(old->code, "device-arch")) // and this a warning
        gravity = gravity_of("error");
    known->gravity = gravity > known->gravity ? gravity : known->gravity;
    known->is_older |= report->is_older;
    const struct json_value *users = json_member(item, "met_by");
    const struct json_value *evidence = json_member(item, "evidence");
    known->any_user |= !users;
    known->any_evidence |= !evidence && !json_member(item, "id");
    known->any_evidence |= report->is_older && string_among(old->code, "load-failed import-failed");
    for (size_t i = 0; users && i < users->count; i++)
        if (users->items[i].string)
            add_user(report, known, users->items[i].string);
    add_names(arena, &known->symbols, json_member(item, "symbols"));
    add_names(arena, &known->evidence, evidence);
}

// An id of 0.2.0 is "CODE/CAUSE FILE SUBJECT", and only it tells where the tree's root was.
static struct strings ids_of_older(const struct old_report *report, const struct old_finding *old,
                                   const char *id) {
    struct arena *arena = report->arena;
    const char *start = id ? strchr(id, ' ') : NULL;
    const char *file = identity_of_file(arena, report->root, old->file);
    const char *tail = arena_printf(arena, "%s ", path_name(old->file));
    const char *end = start ? strstr(start + 1, tail) : NULL;
    const char *subject = NULL;
    if (end && *old->file && !strstr(old->file, STORE_MEMBER_MARK) && !package_kind_of(old->file)) {
        subject = end + strlen(tail);
        file = arena_copy(arena, start + 1, (size_t)(subject - start) - 2);
    }
    struct strings ids = possible_ids(report, file);
    for (size_t i = 0; i < ids.count; i++)
        ids.items[i] = subject ? arena_printf(arena, "%s/%s %s %s", old->code, old->cause,
                                              ids.items[i], subject)
                               : identity_of_finding(arena, report->root, old->code, old->cause,
                                                     ids.items[i], old->subject);
    return ids;
}

static const char *read_findings(struct old_report *report, const struct json_value *findings,
                                 struct baseline *baseline, const char *no_report) {
    struct arena *arena = report->arena;
    for (size_t i = 0; i < findings->count; i++) {
        const struct json_value *item = &findings->items[i];
        struct old_finding *old = ARENA_NEW(arena, struct old_finding, 1);
        *old = (struct old_finding){.code = string_member(item, "code"),
                                    .cause = string_member(item, "cause"),
                                    .file = string_member(item, "file"),
                                    .subject = string_member(item, "subject")};
        if (!old->code || !old->cause || !old->file || !old->subject)
            return no_report;
        if (string_equal(old->code, "usage"))
            return "the run that wrote it was refused, and checked nothing";
        const char *id = string_member(item, "id");
        struct strings ids =
            id && !report->is_older ? (struct strings){&id, 1, 1} : ids_of_older(report, old, id);
        if (!map_get(&baseline->by_id, ids.items[0]))
            LIST_PUSH(arena, baseline, old);
        for (size_t n = 0; n < ids.count; n++)
            learn_finding(report, baseline, ids.items[n], old, item);
    }
    return NULL;
}

const char *baseline_read(struct arena *arena, const char *path, const char *root, bool of_diff,
                          struct baseline *baseline) {
    const char *no_report = arena_printf(arena, "it is not the output of `bridgecheck %s --json`",
                                         of_diff ? "diff" : "verify");
    const char *error = NULL, *text = textfile_read(arena, path, BASELINE_MAX_SIZE, &error);
    const struct json_value *json = text ? json_parse(arena, text, &error) : NULL;
    if (!json)
        return text ? arena_printf(arena, "%s (%s)", no_report, error) : error;
    const struct json_value *schema = json_member(json, "schema");
    const struct json_value *findings = json_member(json, "findings");
    if (!schema || schema->number != 1)
        return arena_printf(arena, "%s (its \"schema\" is not 1)", no_report);
    if (!findings || findings->kind != JSON_ARRAY ||
        !json_member(json, of_diff ? "removed" : "files"))
        return no_report;
    struct old_report report = {
        .arena = arena, .root = root, .is_older = !json_member(json, "id_form")};
    index_packages(&report, json_member(json, "files"));
    LIST_PUSH(arena, &baseline->reports, json);
    return read_findings(&report, findings, baseline, no_report);
}

// Older releases gave fewer causes for a missing library, and called the rest absent.
static const struct known *find_known(struct arena *arena, const struct baseline *baseline,
                                      const char *root, const struct meeting *meeting) {
    const char *files[] = {meeting->file.lasting, meeting->file.literal};
    size_t choices = string_equal(meeting->code, "missing-library") ? 4 : 2;
    for (size_t i = 0; i < choices; i++) {
        const struct known *known =
            map_get(&baseline->by_id, identity_of_finding(arena, root, meeting->code,
                                                          i < 2 ? meeting->cause : "absent",
                                                          files[i % 2], meeting->subject));
        if (known && (!i || known->is_older))
            return known;
    }
    return NULL;
}

static bool has_all(struct arena *arena, const struct map *known, const struct strings *names) {
    for (size_t i = 0; i < names->count; i++)
        if (!map_get(known, identity_text(arena, names->items[i])))
            return false;
    return true;
}

bool baseline_meet(const struct baseline *baseline, const char *root, struct meeting meeting) {
    struct arena scratch = {0};
    const struct known *known = find_known(&scratch, baseline, root, &meeting);
    for (size_t i = 0; known && i < known->count; i++)
        known->items[i]->still_there = true;
    bool covers =
        known && gravity_of(meeting.severity) <= known->gravity &&
        (!meeting.user.lasting || known->any_user || map_get(&known->users, meeting.user.lasting) ||
         (known->is_older && map_get(&known->users, meeting.user.literal))) &&
        has_all(&scratch, &known->symbols, meeting.symbols) &&
        (known->any_evidence || has_all(&scratch, &known->evidence, meeting.evidence));
    arena_release(&scratch);
    return covers;
}
