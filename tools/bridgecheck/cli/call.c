#include "cli/command.h"

#include "common/path.h"
#include "package/install.h"
#include "package/wheel_tags.h"
#include "resolve/host_record.h"
#include "resolve/python.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    PROGRESS_DELAY_MS = 500,
    PROGRESS_INTERVAL_MS = 100,
    PROGRESS_WIDTH = 56
};

const struct option_spec scan_options[] = {
    {"exclude", 0, "GLOB", "leave out the files and folders that match"},
    {0},
};

const struct option_spec system_options[] = {
    {"library-path", 'L', "DIR", "search DIR, as if it were first on LD_LIBRARY_PATH"},
    {"preload", 0, "FILE", "take FILE as loaded already, with RTLD_GLOBAL"},
    {"provided", 0, "GLOB", "libraries that the target host supplies and this one may lack"},
    {"sysroot", 0, "DIR", "resolve against the system under DIR"},
    {"ignore-environment", 0, NULL, "ignore LD_LIBRARY_PATH, LD_PRELOAD, PYTHONPATH and noexec"},
    {"before-torch", 0, NULL, "take nothing as opened after `import torch`"},
    {"python", 0, "EXE", "the interpreter that loads it, and whose torch is meant"},
    {"host", 0, "PROGRAM", "the program that opens it as a plug-in: node, perl, postgres..."},
    {0},
};

struct strings call_values(const struct call *call, const char *option) {
    const struct strings *values = map_get(&call->options, option);
    return values ? *values : (struct strings){0};
}

const char *call_value(const struct call *call, const char *option) {
    struct strings values = call_values(call, option);
    return values.count ? values.items[values.count - 1] : NULL;
}

void call_add_value(struct call *call, const char *option, const char *value) {
    struct strings *values =
        map_add(call->arena, &call->options, option, ARENA_NEW(call->arena, struct strings, 1));
    strings_add(call->arena, values, value);
}

static void write_refusal(struct call *call, const char *cause, const char *message) {
    const char *hint =
        arena_printf(call->arena, "see `bridgecheck %s%s--help`",
                     call->command ? call->command->name : "", call->command ? " " : "");
    struct terminal errors = terminal_open(stderr);
    call_progress(0, NULL);
    terminal_printf(&errors, STYLE_PLAIN, "bridgecheck: %s\n", message);
    if (string_equal(cause, "arguments"))
        terminal_printf(&errors, STYLE_PLAIN, "%s\n", hint);
    if (call->output.format == FORMAT_TEXT)
        return;
    struct report refusal = {.arena = call->arena};
    report_add(&refusal, &(struct finding){
                             .code = "usage", .cause = cause, .message = message, .hint = hint});
    output_begin(&call->output, false);
    if (call->output.format == FORMAT_JSON)
        output_strings(&call->output, "files", &(struct strings){0});
    output_end(&call->output, &refusal);
}

enum status call_refuse(struct call *call, const char *cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_refusal(call, cause, arena_vprintf(call->arena, format, arguments));
    va_end(arguments);
    return STATUS_USAGE;
}

bool call_reject(struct call *call, const char *cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_refusal(call, cause, arena_vprintf(call->arena, format, arguments));
    va_end(arguments);
    return false;
}

bool call_read_timeout(struct call *call, double *seconds) {
    const char *given = call_value(call, "timeout");
    char *end = NULL;
    *seconds = given ? strtod(given, &end) : 0;
    return !given || (!*end && *seconds > 0) ||
           call_reject(call, "arguments", "--timeout needs a number of seconds above 0, not '%s'",
                       given);
}

bool call_read_ceilings(struct call *call, struct ceilings *ceilings) {
    struct strings given = call_values(call, "max-version");
    for (size_t i = 0; i < given.count; i++) {
        struct release release = release_of(call->arena, given.items[i]);
        if (!release_is_well_formed(call->arena, release))
            return call_reject(call, "arguments",
                               "--max-version takes one symbol version, such as GLIBC_2.28 or "
                               "GLIBCXX_3.4.25, not '%s'",
                               given.items[i]);
        LIST_PUSH(call->arena, ceilings, (struct ceiling){release, false});
    }
    return true;
}

// A path into the sysroot must start as the store spells the sysroot, or links would lead out.
static const char *locate(const struct call *call, const char *path) {
    const char *root = call->store.sysroot;
    if (!root)
        return path;
    const char *absolute = path_absolute(call->arena, path);
    for (const char *end = absolute; end; end = strchr(end + 1, '/')) {
        const char *start = arena_copy(call->arena, absolute, (size_t)(end - absolute));
        if (string_equal(path_real(call->arena, start), root))
            return path_join(call->arena, root, end);
    }
    if (string_equal(path_real(call->arena, path), root))
        return root;
    return access(path, F_OK) == 0 ? path : store_rooted(&call->store, path);
}

// An option describes the target, so a snapshot's /usr/bin/perl goes ahead of this host's.
static const char *locate_on_target(const struct call *call, const char *path) {
    const char *inside = store_rooted(&call->store, path);
    return call->store.snapshot && *path == '/' && store_real_path(&call->store, inside)
               ? inside
               : locate(call, path);
}

static bool set_up_sysroot(struct call *call) {
    const char *given = call_value(call, "sysroot");
    const char *root = given ? path_real(call->arena, given) : "/";
    if (!root || !path_is_folder(root))
        return call_reject(call, "path", "--sysroot %s: there is no such folder", given);
    call->store.sysroot = string_equal(root, "/") ? NULL : root;
    const char *flaw = host_record_read(&call->store);
    return !flaw || call_reject(call, "path", "--sysroot %s: %s", given, flaw);
}

static bool set_up_python(struct call *call) {
    const struct store *store = &call->store;
    const char *given = call_value(call, "python"), *error = NULL;
    if (!given && call_value(call, "import"))
        given = "python3";
    if (!given)
        return true;
    bool may_run = call_value(call, "import") || call_value(call, "load");
    const struct interpreter *python = call->system.python =
        python_open(&call->system, locate_on_target(call, given), may_run, &error);
    if (store->snapshot && !(python && path_within(python->path, store->sysroot))) {
        const char *taken = lines_value(store->snapshot, "python");
        return call_reject(call, "path", "--python %s: the snapshot has no such interpreter; %s%s",
                           given, taken ? "it has " : "take it with --python", taken ? taken : "");
    }
    return python || call_reject(call, "path", "--python %s: %s", given, error);
}

static bool set_up_host(struct call *call) {
    const char *given = call_value(call, "host");
    if (!given)
        return true;
    if (call->system.python)
        return call_reject(call, "arguments",
                           "--host names the program, and so do --python and --import; give one");
    const char *path = strchr(given, '/') ? locate_on_target(call, given)
                                          : system_find_program(&call->system, given);
    if (path && call->store.snapshot && *given == '/' && !path_within(path, call->store.sysroot))
        return call_reject(call, "path",
                           "--host %s: the snapshot has no such program; take it with --host, or "
                           "name a program of your own by a relative path",
                           given);
    struct object *object = path ? store_open(&call->store, path) : NULL;
    if (!object)
        return call_reject(call, "path", "--host %s: there is no such program", given);
    if (object->is_script)
        return call_reject(call, "path",
                           "--host %s: it is a script; name the program that it starts", given);
    if (object->defect.cause)
        return call_reject(call, "path", "--host %s: it %s", given, object->defect.detail);
    if (!object->interpreter)
        return call_reject(call, "path", "--host %s: it is %s", given,
                           object->is_program ? "linked statically, and has nothing for a plug-in"
                                              : "a library; pass it to --preload");
    call->system.host = (struct library){path, object};
    return true;
}

bool call_forbid_packages(struct call *call) {
    for (size_t i = 0; i < call->operands.count; i++)
        if (package_kind_of(call->operands.items[i]))
            return call_reject(call, "arguments", "%s takes no package; unpack %s",
                               call->command->name, call->operands.items[i]);
    return true;
}

// NULL after call_reject. A package that is named twice is installed once.
static const struct package_files *install_package(struct call *call, const char *path,
                                                   bool on_system) {
    struct package_files *files = map_get(&call->packages, path);
    if (files)
        return files;
    files = map_add(call->arena, &call->packages, path,
                    ARENA_NEW(call->arena, struct package_files, 1));
    const char *prefix = call_value(call, "prefix");
    if (prefix)
        prefix = path_normal(call->arena, locate_on_target(call, prefix));
    call_progress(0, path);
    const char *flaw = on_system ? package_install(&call->system, path, prefix, files)
                                 : package_install_apart(&call->store, path, files);
    if (flaw)
        call_reject(call, access(path, F_OK) == 0 ? "package" : "path", "%s: %s", path, flaw);
    else if (package_kind_of(path) == PACKAGE_WHEEL)
        wheel_tags_check(&call->report, path, call->system.python);
    return flaw ? NULL : files;
}

static bool set_up_packages(struct call *call) {
    for (size_t i = 0; i < call->operands.count; i++)
        if (package_kind_of(call->operands.items[i]) &&
            !install_package(call, call->operands.items[i], true))
            return false;
    return call->packages.count || !call_value(call, "prefix") ||
           call_reject(call, "arguments", "--prefix is for a package, and none is named");
}

static bool set_up_preloads(struct call *call) {
    struct strings preloads = call_values(call, "preload");
    for (size_t i = 0; i < preloads.count; i++) {
        const char *path = locate_on_target(call, preloads.items[i]);
        if (strchr(path, '/') && !store_open(&call->store, path))
            return call_reject(call, "path", "--preload %s: %s", preloads.items[i],
                               strerror(errno));
        strings_add(call->arena, &call->system.preloads, path);
    }
    return true;
}

bool call_set_up_system(struct call *call) {
    struct system *system = &call->system;
    if (!set_up_sysroot(call))
        return false;
    system->provided = call_values(call, "provided");
    system->ignore_environment = call_value(call, "ignore-environment");
    system->before_torch = call_value(call, "before-torch");
    struct strings folders = call_values(call, "library-path");
    for (size_t i = 0; i < folders.count; i++)
        strings_add(call->arena, &system->library_folders,
                    locate_on_target(call, folders.items[i]));
    return set_up_python(call) && set_up_packages(call) && set_up_preloads(call) &&
           set_up_host(call);
}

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
        if (package_kind_of(files->items[i]))
            report_add(report,
                       &(struct finding){.severity = SEVERITY_WARNING,
                                         .code = "skipped",
                                         .cause = "package",
                                         .file = files->items[i],
                                         .message = "a package in a folder is not opened",
                                         .hint = "name the package itself, or --exclude it"});
}

static bool scan_operand(struct call *call, struct scan *scan, const char *path) {
    if (!package_kind_of(path))
        return scan_add(scan, locate(call, path)) ||
               call_reject(call, "path", "%s: %s", path, strerror(errno));
    const struct package_files *files = install_package(call, path, false);
    for (size_t i = 0; files && i < files->count; i++)
        scan_add_member(scan, files->items[i].path, files->items[i].name);
    return files != NULL;
}

bool call_scan(struct call *call, const struct strings *paths, enum scan_purpose purpose,
               struct scan *scan) {
    *scan = (struct scan){.store = &call->store, .progress = call_progress};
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
        report_unopened_packages(&call->report, &scan->other_files);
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

void call_progress(size_t done, const char *current) {
    static long long due_ms;
    static bool shown;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    long long now_ms = clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
    due_ms = due_ms ? due_ms : now_ms + PROGRESS_DELAY_MS;
    if (current && (now_ms < due_ms || !isatty(STDERR_FILENO)))
        return;
    if (shown)
        fputs("\r\033[K", stderr);
    shown = current != NULL;
    if (!current)
        return;
    size_t length = strlen(current);
    struct terminal errors = terminal_open(stderr);
    terminal_printf(&errors, STYLE_DIM, "%zu libraries: %s", done,
                    current + (length > PROGRESS_WIDTH ? length - PROGRESS_WIDTH : 0));
    due_ms = now_ms + PROGRESS_INTERVAL_MS;
}
