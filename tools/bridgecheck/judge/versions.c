// Symbol versions that an object needs and its library does not define.
#include "judge/checks.h"

#include "common/path.h"
#include "judge/conda.h"
#include "judge/shadows.h"
#include "read/symbol.h"
#include "read/version.h"

enum {
    FIRST_TO_READ_PACKED_RELOCATIONS = 36 // of glibc 2.x
};

// The latest version of the same family: GLIBC_2.31 where GLIBC_2.34 is wanted.
static const char *latest_like(const struct object *object, const char *wanted) {
    size_t family = strcspn(wanted, "0123456789");
    const char *latest = NULL;
    for (size_t i = 0; i < object->version_count; i++) {
        const char *name = object->versions[i].name;
        if (name && !object->versions[i].file && strcspn(name, "0123456789") == family &&
            strncmp(name, wanted, family) == 0 && (!latest || strverscmp(name, latest) > 0))
            latest = name;
    }
    return latest;
}

static struct strings symbols_of_version(struct arena *arena, const struct references *references,
                                         const struct loaded *by, const struct version *version) {
    struct strings names = {0};
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->items[i];
        if (reference->by == by && symbol_version(by->library.object, reference->symbol) == version)
            strings_add(arena, &names, symbol_name(by->library.object, reference->symbol));
    }
    return names;
}

// What `patchelf --remove-needed` leaves behind. The loader aborts on it, even if a library that
// was opened by another name has that SONAME. It aborts too on a name with $ORIGIN, which it
// expands in DT_NEEDED and not in the version need.
static void check_orphan(struct report *report, const struct loaded *by,
                         const struct version *version) {
    bool expanded = false;
    for (size_t i = 0; i < by->needs.count; i++) {
        if (!string_equal(by->needs.items[i].name, version->file))
            continue;
        if (!(expanded = strchr(version->file, '$')))
            return; // the library is missing, which has a finding of its own
    }
    report_add(
        report,
        &(struct finding){
            .code = "missing-version",
            .cause = "not-linked",
            .file = by->library.path,
            .subject = version->name,
            .message = arena_printf(
                report->arena, "%s needs version %s of %s, but no library is opened by that name",
                path_name(by->library.path), version->name, version->file),
            .hint =
                expanded
                    ? "give that library a SONAME without $ORIGIN, and link with a run path instead"
                    : "link it again; patchelf keeps the two in step only with --replace-needed",
        });
}

// Gives the finding a deeper cause than that the library is too old, if there is one.
static void explain_version(const struct closure *closure, const struct loaded *by,
                            const struct loaded *library, struct finding *finding) {
    struct arena *arena = closure->search.arena;
    if (version_is_glibcs(library->library.object)) {
        bool numbered = string_starts(finding->subject, "GLIBC_2.");
        finding->cause = "newer-libc";
        finding->hint = explain_newer_libc(
            closure, numbered ? arena_printf(arena, "glibc %s", strchr(finding->subject, '_') + 1)
                              : "the glibc that it was built against");
        return;
    }
    const char *update = conda_update_advice(closure, library);
    finding->hint = update ? update : finding->hint;
    for (size_t n = 0; n < by->needs.count; n++) {
        const struct need *need = &by->needs.items[n];
        struct libraries copies =
            need->found == library ? shadows_of(closure, need) : (struct libraries){0};
        for (size_t i = 0; i < copies.count; i++) {
            if (!shadow_can_replace(closure, library, copies.items[i].object))
                continue;
            struct near_miss shadow = shadow_explain(closure, need, copies.items[i]);
            finding->cause = shadow.cause;
            finding->message =
                arena_printf(arena, "%s needs version %s; %s", path_name(by->library.path),
                             finding->subject, shadow.reason);
            finding->hint = shadow.fix;
            return;
        }
    }
}

static void check_version(struct report *report, const struct closure *closure,
                          const struct binding *binding, const struct loaded *by,
                          const struct version *version) {
    struct arena *arena = closure->search.arena;
    const struct loaded *library = closure_find(closure, version->file);
    if (!library)
        check_orphan(report, by, version);
    if (!library || version_is_defined(library->library.object, version->name))
        return;
    const struct object *object = library->library.object;
    // The loader lets a library without version definitions pass, but aborts if a versioned
    // reference then binds to it and it has no version table at all.
    struct strings symbols = symbols_of_version(
        arena, object->defines_versions ? &binding->unbound : &binding->versionless, by, version);
    if (version->weak && object->defines_versions)
        return;
    const char *latest = latest_like(object, version->name), *path = library->library.path;
    const char *has = latest                     ? arena_printf(arena, "goes up to %s", latest)
                      : object->defines_versions ? "does not define it"
                                                 : "has no versions at all";
    struct finding finding = {
        .severity = object->defines_versions || symbols.count ? SEVERITY_ERROR : SEVERITY_WARNING,
        .code = "missing-version",
        .cause = object->defines_versions ? "absent" : "unversioned",
        .file = by->library.path,
        .subject = version->name,
        .message = arena_printf(arena, "%s needs version %s, but %s %s",
                                path_name(by->library.path), version->name, path, has),
        .hint = arena_printf(arena,
                             "load the %s that it was linked against or a "
                             "newer one, or build it against this one",
                             path_name(version->file)),
        .library = path,
        .symbols = symbols,
    };
    if (finding.severity == SEVERITY_ERROR)
        explain_version(closure, by, library, &finding);
    report_add(report, &finding);
}

// An older loader skips DT_RELR, and the object crashes. A newer one insists on the version that
// would have stopped the older one, if the object needs libc and any version at all.
static void check_packed_relocations(struct report *report, const struct closure *closure,
                                     const struct loaded *by) {
    static const char marker[] = "GLIBC_ABI_DT_RELR";
    const struct object *object = by->library.object;
    bool needs_versions = false;
    for (size_t v = 0; v < object->version_count; v++) {
        if (string_equal(object->versions[v].name, marker))
            return;
        needs_versions |= object->versions[v].file != NULL;
    }
    int minor = closure->search.platform->glibc_minor;
    bool skipped = minor && minor < FIRST_TO_READ_PACKED_RELOCATIONS;
    if (!skipped && !(needs_versions && object_needs(object, "libc.so.")))
        return;
    report_add(report,
               &(struct finding){
                   .code = "missing-version",
                   .cause = "packed-relocations",
                   .file = by->library.path,
                   .subject = marker,
                   .message = arena_printf(report->arena, "%s has DT_RELR relocations, which %s",
                                           path_name(by->library.path),
                                           skipped ? "glibc applies only from 2.36 on"
                                                   : "glibc refuses without a need for the "
                                                     "version GLIBC_ABI_DT_RELR"),
                   .hint = "link it without --pack-dyn-relocs; for glibc 2.36 and later, "
                           "-z pack-relative-relocs does the same job",
               });
}

void check_versions(struct report *report, const struct closure *closure,
                    const struct binding *binding) {
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *by = closure->objects.items[i];
        const struct object *object = by->library.object;
        for (size_t v = 0; v < object->version_count; v++)
            if (object->versions[v].file)
                check_version(report, closure, binding, by, &object->versions[v]);
        if (object->has_packed_relocations)
            check_packed_relocations(report, closure, by);
    }
}
