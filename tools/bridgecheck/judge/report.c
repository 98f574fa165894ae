#include "judge/report.h"

#include "common/path.h"
#include "judge/identity.h"
#include "read/package_kind.h"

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

bool report_fails_on(const struct report *report, const struct finding *finding) {
    return finding->severity == SEVERITY_ERROR ||
           (report->strict && finding->severity == SEVERITY_WARNING);
}

static void apply_choices(const struct report *report, struct finding *finding) {
    enum ruling ruling = finding->binding
                             ? RULING_NONE
                             : policy_rule(&report->policy, finding->code, finding->cause);
    finding->ignored = ruling == RULING_IGNORE;
    finding->severity = finding->ignored || finding->known ? SEVERITY_NOTE
                        : ruling == RULING_ERROR           ? SEVERITY_ERROR
                                                           : finding->own_severity;
}

static void add_new_names(struct arena *arena, struct strings *list, struct map *listed,
                          const struct strings *names) {
    for (size_t i = 0; i < names->count; i++)
        if (!map_get(listed, names->items[i])) {
            const char *name = arena_string(arena, names->items[i]);
            strings_add(arena, list, map_add(arena, listed, name, name));
        }
}

// Returns whether the finding fails the file that is being checked. Several files may meet one
// finding, as two users of a broken library do, and each may add symbols or evidence to it. The
// finding stays known only if the baseline covers every one of those meetings.
static bool meet_finding(struct report *report, struct finding *kept, const struct finding *met) {
    struct arena *arena = report->arena;
    struct strings *users = &kept->met_by;
    const char *user = report->checking.lasting;
    if (user && (!users->count || users->items[users->count - 1] != user))
        strings_add(arena, users, user);
    add_new_names(arena, &kept->symbols, &kept->by_symbol, &met->symbols);
    add_new_names(arena, &kept->evidence, &kept->by_evidence, &met->evidence);
    struct finding here = *kept;
    struct meeting meeting = {.code = kept->code,
                              .cause = kept->cause,
                              .subject = kept->subject,
                              .severity = report_severity_name(kept->own_severity),
                              .file = kept->file_ids,
                              .user = report->checking,
                              .symbols = &met->symbols,
                              .evidence = &met->evidence};
    here.known = report->baseline && baseline_meet(report->baseline, report->root, meeting) &&
                 !kept->binding;
    kept->known &= here.known;
    apply_choices(report, kept);
    apply_choices(report, &here);
    return report_fails_on(report, &here);
}

struct file_ids report_file_ids(const struct report *report, const char *path) {
    if (!report->root)
        return (struct file_ids){0};
    const struct object *object =
        path && !package_kind_of(path) ? store_open(report->store, path) : NULL;
    const char *soname = object && !object->defect.cause ? object->soname : NULL;
    const char *literal =
        identity_of_file(report->arena, report->root, store_shown(report->store, path));
    return (struct file_ids){identity_by_soname(report->arena, literal, soname), literal};
}

static void keep_finding(struct report *report, struct finding copy) {
    struct arena *arena = report->arena;
    const char **strings[] = {&copy.file,    &copy.subject, &copy.message, &copy.hint,
                              &copy.library, &copy.wanted,  &copy.offered, &copy.reason};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        own_string(arena, strings[i]);
    copy.symbols = copy.evidence = (struct strings){0};
    own_strings(arena, &copy.searched);
    copy.own_severity = copy.severity;
    copy.known = true;
    if (report->root)
        copy.id = identity_of_finding(arena, report->root, copy.code, copy.cause,
                                      copy.file_ids.lasting, copy.subject);
    LIST_PUSH(arena, &report->findings, copy);
}

void report_add(struct report *report, const struct finding *finding) {
    struct arena *arena = report->arena, scratch = {0};
    struct finding copy = *finding;
    if (report->store)
        copy.file = store_shown(report->store, copy.file);
    const char *key = arena_printf(&scratch, "%s\n%s\n%s", copy.file ? copy.file : "",
                                   copy.subject ? copy.subject : "", copy.message);
    size_t *number = map_get(&report->seen, key);
    if (!number) {
        number =
            map_add(arena, &report->seen, arena_string(arena, key), ARENA_NEW(arena, size_t, 1));
        *number = report->findings.count;
        copy.file_ids = report_file_ids(report, finding->file);
        keep_finding(report, copy);
    }
    arena_release(&scratch);
    report->failures += meet_finding(report, &report->findings.items[*number], finding);
    LIST_PUSH(arena, &report->latest, *number);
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
        {"left-out", "take the snapshot again and name this library too, or pass --provided"},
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
