// Finds the files that the operands name, and reports those that cannot be checked.
#include "cli/command.h"

#include <errno.h>

const struct option_spec scan_options[] = {
    {"exclude", 0, "GLOB", "leave out the files and folders that match"},
    {0},
};

static void report_bad_files(struct report *report, const struct scan *scan,
                             enum scan_purpose purpose) {
    enum severity in_folder = purpose == SCAN_TO_READ ? SEVERITY_WARNING : SEVERITY_ERROR;
    for (size_t i = 0; i < scan->refused.count; i++)
        report_defect(report, SEVERITY_ERROR, scan->refused.items[i], (struct strings){0});
    for (size_t i = 0; i < scan->damaged.count; i++)
        report_defect(report, in_folder, scan->damaged.items[i], (struct strings){0});
    for (size_t i = 0; purpose != SCAN_TO_READ && i < scan->impostors.count; i++)
        report_defect(report, SEVERITY_ERROR, scan->impostors.items[i], (struct strings){0});
}

static void report_unread_files(struct report *report, const struct scan *scan) {
    if (scan->left_out)
        report_add(
            report,
            &(struct finding){
                .severity = SEVERITY_WARNING,
                .code = "skipped",
                .cause = "left-out",
                .message = arena_printf(report->arena,
                                        "the snapshot only names %zu of the host's libraries there",
                                        scan->left_out),
                .hint =
                    "name the folders that the snapshot was taken of, or take it of these too"});
    for (size_t i = 0; i < scan->unreadable.count; i++)
        report_add(report, &(struct finding){.severity = SEVERITY_WARNING,
                                             .code = "skipped",
                                             .cause = "unreadable",
                                             .file = scan->unreadable.items[i],
                                             .message = "it cannot be read, and was passed over",
                                             .hint = "run as a user who may read it"});
}

static void report_barren_operands(struct report *report, const struct strings *paths) {
    for (size_t i = 0; i < paths->count; i++)
        report_add(report, &(struct finding){
                               .severity = SEVERITY_WARNING,
                               .code = "skipped",
                               .cause = "empty",
                               .file = paths->items[i],
                               .message = "no shared library or program is there",
                               .hint = "see that it was built and installed, or do not name it"});
}

static void report_unopened_packages(struct report *report, const struct strings *files) {
    for (size_t i = 0; i < files->count; i++)
        report_add(report,
                   &(struct finding){
                       .severity = SEVERITY_WARNING,
                       .code = "skipped",
                       .cause = "package",
                       .file = files->items[i],
                       .message = "a package in a folder or in another package is not opened",
                       .hint = "name the package itself, or --exclude it"});
}

static bool scan_operand(struct call *call, struct scan *scan, const char *path) {
    if (call_is_installed(call, path))
        return call_scan_installed(call, scan, path);
    return scan_add(scan, call_locate(call, path)) ||
           call_reject(call, "path", "%s: %s", path, strerror(errno));
}

bool call_scan(struct call *call, const struct strings *paths, enum scan_purpose purpose,
               struct scan *scan) {
    *scan = (struct scan){.store = &call->store,
                          .progress = call_progress,
                          .each_origin = call->command == &verify_command};
    struct strings globs = call_values(call, "exclude");
    for (size_t i = 0; i < globs.count; i++) {
        const char *glob = globs.items[i];
        strings_add(call->arena, &scan->exclusions,
                    arena_copy(call->arena, glob, strlen(glob) - string_ends(glob, "/")));
    }
    if (!paths->count)
        return call_reject(call, "arguments", "name a file or a folder");
    struct strings barren = {0};
    for (size_t i = 0; i < paths->count; i++) {
        size_t before = scan->met + scan->refused.count + scan->excluded;
        if (!scan_operand(call, scan, paths->items[i]))
            return false;
        if (before == scan->met + scan->refused.count + scan->excluded)
            strings_add(call->arena, &barren, paths->items[i]);
    }
    if (barren.count < paths->count)
        report_barren_operands(&call->report, &barren);
    if (purpose != SCAN_TO_COPY)
        report_unopened_packages(&call->report, &scan->packages);
    call_progress(0, NULL);
    if (purpose != SCAN_TO_COPY)
        report_bad_files(&call->report, scan, purpose);
    report_unread_files(&call->report, scan);
    call->report.passed_over += scan->passed_over;
    call->report.excluded += scan->excluded;
    if (!scan->sound.count && !scan->refused.count &&
        !(purpose >= SCAN_TO_VERIFY_ANY && scan->programs.count))
        report_add(
            &call->report,
            &(struct finding){.code = "bad-file",
                              .cause = "empty",
                              .binding = true,
                              .file = paths->items[0],
                              .subject = paths->items[0],
                              .message = scan->excluded ? "--exclude leaves no shared library there"
                                                        : "no shared library is there",
                              .hint = "name the folder or the package that holds the .so files"});
    return true;
}
