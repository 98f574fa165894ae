#include "package/wheel_tags.h"

#include "common/child.h"
#include "common/path.h"
#include "resolve/python.h"

extern const char supported_tags[]; // the text of supported_tags.py

enum {
    TAGS_SECONDS = 60
};

// A tag is PYTHON-ABI-PLATFORM.
struct tag_set {
    struct map tags, pythons; // the whole tags, and their first two parts
    const char *best;
    const char *failure; // why the interpreter gave none
};

static struct tag_set ask_for_tags(const struct system *system) {
    struct arena *arena = system->store->arena;
    struct tag_set set = {0};
    if (system->store->sysroot)
        return (struct tag_set){.failure = "it is of another system, and is not run"};
    const char *argv[] = {system->python->path, "-IBc", supported_tags, NULL};
    struct child_result result =
        child_run(arena, &(struct child_request){.argv = argv, .seconds = TAGS_SECONDS});
    struct strings tags = strings_words(arena, text_string(&result.reply), "\n");
    if (!child_succeeded(&result) || !tags.count) {
        const char *last = child_last_line(arena, &result.errors);
        set.failure = *last ? last : arena_printf(arena, "it %s", child_describe(arena, &result));
        return set;
    }
    set.best = tags.items[0];
    for (size_t i = 0; i < tags.count; i++) {
        const char *tag = tags.items[i], *platform = strrchr(tag, '-');
        map_add(arena, &set.tags, tag, tag);
        map_add(arena, &set.pythons,
                arena_copy(arena, tag, platform ? (size_t)(platform - tag) : 0), tag);
    }
    return set;
}

// Each of a name's three fields may hold several values, parted by dots. Returns NULL if some
// choice among them is taken, and else the finding's cause.
static const char *cause_of_refusal(struct arena *arena, const struct tag_set *set,
                                    const char *const *fields) {
    struct strings pythons = strings_words(arena, fields[0], ".");
    struct strings abis = strings_words(arena, fields[1], ".");
    struct strings platforms = strings_words(arena, fields[2], ".");
    const char *cause = "python-version";
    for (size_t i = 0; i < pythons.count * abis.count; i++) {
        const char *python =
            arena_printf(arena, "%s-%s", pythons.items[i / abis.count], abis.items[i % abis.count]);
        cause = map_get(&set->pythons, python) ? "wrong-arch" : cause;
        for (size_t p = 0; p < platforms.count; p++)
            if (map_get(&set->tags, arena_printf(arena, "%s-%s", python, platforms.items[p])))
                return NULL;
    }
    return cause;
}

static void check_wheel_tags(struct report *report, const struct tag_set *set, const char *python,
                             const char *wheel) {
    struct arena *arena = report->arena;
    const char *name = path_name(wheel);
    struct strings fields = strings_split(
        arena, string_lower(arena, arena_copy(arena, name, strlen(name) - strlen(".whl"))), "-");
    struct finding finding = {.code = "module-init", .file = wheel, .subject = "tags"};
    if (fields.count != 5 && fields.count != 6) {
        finding.cause = "name";
        finding.message =
            "pip would refuse its name, which is not NAME-VERSION-PYTHON-ABI-PLATFORM.whl";
        finding.hint = "give it the name that it was built with";
    } else if (set->failure) {
        finding.severity = SEVERITY_WARNING;
        finding.code = "skipped";
        finding.cause = "tags";
        finding.message =
            arena_printf(arena, "%s could not say which wheels it takes: %s", python, set->failure);
        finding.hint = "verify it where that interpreter runs and has pip or packaging";
    } else {
        finding.cause = cause_of_refusal(arena, set, fields.items + fields.count - 3);
        finding.subject = fields.items[fields.count - 3];
        finding.message = arena_printf(
            arena, "pip would refuse its tags for %s, whose best tag is %s", python, set->best);
        finding.hint = "pass the interpreter that it was built for, or build it for this one";
    }
    if (finding.cause)
        report_add(report, &finding);
}

void wheel_tags_check(struct report *report, const struct system *system,
                      const struct installables *packages) {
    struct tag_set set = {0};
    for (size_t i = 0; system->python && i < packages->count; i++) {
        if (packages->items[i]->kind != PACKAGE_WHEEL)
            continue;
        if (!set.best && !set.failure)
            set = ask_for_tags(system);
        check_wheel_tags(report, &set, system->python->path, packages->items[i]->path);
    }
}
