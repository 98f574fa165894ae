#include "judge/report.h"

#include "common/path.h"

static void own_string(struct arena *arena, const char **string) {
    if (*string)
        *string = arena_string(arena, *string);
}

static void own_strings(struct arena *arena, struct strings *list) {
    struct strings copy = {0};
    for (size_t i = 0; i < list->count; i++)
        strings_add(arena, &copy, arena_string(arena, list->items[i]));
    *list = copy;
}

static bool is_new(struct report *report, const struct finding *finding) {
    struct arena scratch = {0};
    const char *key = arena_printf(&scratch, "%s\n%s\n%s", finding->file ? finding->file : "",
                                   finding->subject ? finding->subject : "", finding->message);
    bool fresh = !map_get(&report->seen, key);
    if (fresh)
        map_add(report->arena, &report->seen, arena_string(report->arena, key), report);
    arena_release(&scratch);
    return fresh;
}

void report_add(struct report *report, const struct finding *finding) {
    struct arena *arena = report->arena;
    struct finding copy = *finding;
    enum ruling ruling = policy_rule(&report->policy, copy.code, copy.cause);
    copy.ignored = ruling == RULING_IGNORE;
    if (ruling != RULING_NONE)
        copy.severity = copy.ignored ? SEVERITY_NOTE : SEVERITY_ERROR;
    report->failures +=
        copy.severity == SEVERITY_ERROR || (report->strict && copy.severity == SEVERITY_WARNING);
    if (!is_new(report, finding))
        return;
    report->ignored += copy.ignored;
    const char **strings[] = {&copy.file,    &copy.subject, &copy.message, &copy.hint,
                              &copy.library, &copy.wanted,  &copy.offered, &copy.reason};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        own_string(arena, strings[i]);
    own_strings(arena, &copy.evidence);
    own_strings(arena, &copy.symbols);
    own_strings(arena, &copy.searched);
    LIST_PUSH(arena, &report->findings, copy);
}

static const char *remedy_for_defect(const char *cause) {
    static const char *const remedies[][2] = {
        {"empty", "install or copy it again; a container runtime leaves such placeholders where it "
                  "mounts no driver"},
        {"truncated", "copy or download it again, and check that the disk is not full"},
        {"lfs-pointer", "run `git lfs pull` in the checkout that it came from"},
        {"linker-script", "use the library that the script names, and give that library a SONAME"},
        {"misaligned", "link it again with a larger -z max-page-size; if patchelf and strip both "
                       "changed it, strip first"},
        {"broken-link", "install the file that it points to, or remove the link"},
        {"corrupt", "restore it from its package, or build it again"},
    };
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (string_equal(cause, remedies[i][0]))
            return remedies[i][1];
    return "put the real shared library there, or name that one";
}

void report_defect(struct report *report, enum severity severity, struct library library,
                   struct strings symbols) {
    struct defect defect = library.object->defect;
    if (!defect.cause)
        defect = (struct defect){"not-elf", "is a program, not a shared library"};
    const char *name = path_name(library.path);
    report_add(report, &(struct finding){
                           .severity = severity,
                           .code = "bad-file",
                           .cause = defect.cause,
                           .file = library.path,
                           .subject = name,
                           .message = arena_printf(report->arena, "%s %s", name, defect.detail),
                           .hint = remedy_for_defect(defect.cause),
                           .symbols = symbols,
                       });
}

const char *report_severity_name(enum severity severity) {
    static const char *const names[] = {"error", "warning", "note"};
    return names[severity];
}
