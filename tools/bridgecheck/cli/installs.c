// The packages and stages of a call: which there are, where they go, and which files they bring.
#include "cli/command.h"

#include "common/path.h"
#include "package/install.h"
#include "package/stage.h"
#include "package/wheel_tags.h"
#include "resolve/python.h"
#include "resolve/site.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

const struct option_spec install_options[] = {
    {"prefix", 0, "DIR", "where a wheel, conda package, tarball or folder would be installed"},
    {"destdir", 0, "DIR", "a stage, whose files are taken to lie at their paths under /"},
    {"on-target", 0, "DIR", "a folder of this machine that the target has too, as it is"},
    {"ldconfig", 0, NULL, "the install runs ldconfig, though no package says so"},
    {0},
};

bool call_forbid_packages(struct call *call) {
    for (size_t i = 0; i < call->operands.count; i++)
        if (package_kind_of(call->operands.items[i]))
            return call_reject(call, "arguments", "%s takes no package; unpack %s",
                               call->command->name, call->operands.items[i]);
    return true;
}

static struct installable *find_package(const struct call *call, const char *path) {
    for (size_t i = 0; i < call->packages.count; i++)
        if (string_equal(call->packages.items[i]->path, path))
            return call->packages.items[i];
    return NULL;
}

static bool reject_package(struct call *call, const char *path, const char *flaw) {
    return call_reject(call, access(path, F_OK) == 0 ? "package" : "path", "%s: %s", path, flaw);
}

// NULL after call_reject.
static struct installable *read_package(struct call *call, const char *path,
                                        enum package_kind kind) {
    struct installable *package = ARENA_NEW(call->arena, struct installable, 1);
    *package = (struct installable){.path = path, .kind = kind};
    call_progress(0, path);
    const char *flaw = kind == PACKAGE_STAGE ? stage_read(call->arena, package)
                                             : package_read(&call->store, package);
    if (flaw) {
        reject_package(call, path, flaw);
        return NULL;
    }
    if (kind == PACKAGE_STAGE)
        target_add(&call->store, &call->store.target.build_trees, path);
    LIST_PUSH(call->arena, &call->packages, package);
    return package;
}

// The last stage that holds the path, and the path's name in it; NULL if there is none.
static struct installable *stage_holding(const struct call *call, const char *path,
                                         const char **name) {
    struct arena *arena = call->arena;
    if (!call->packages.count)
        return NULL;
    bool whole = path_is_folder(path);
    const char *folder = path_real(arena, whole ? path : path_folder(arena, path));
    for (size_t i = call->packages.count; folder && i-- > 0;) {
        struct installable *stage = call->packages.items[i];
        const char *root = stage->kind == PACKAGE_STAGE ? path_real(arena, stage->path) : NULL;
        if (root && path_within(folder, root)) {
            *name = path_relative(arena, root,
                                  whole ? folder : path_join(arena, folder, path_name(path)));
            return stage;
        }
    }
    return NULL;
}

static bool read_destdirs(struct call *call) {
    struct strings folders = call_values(call, "destdir");
    for (size_t i = 0; i < folders.count; i++) {
        const char *real = path_real(call->arena, folders.items[i]);
        if (!real || !path_is_folder(real))
            return call_reject(call, "path", "--destdir %s: there is no such folder",
                               folders.items[i]);
        if (string_equal(real, "/") || string_equal(real, call->store.sysroot))
            continue; // its files are in their places
        struct installable *stage = read_package(call, folders.items[i], PACKAGE_STAGE);
        if (!stage)
            return false;
        stage->overwrites = true;
    }
    return true;
}

// With --prefix and no package, the folders are what goes there.
static bool read_operands(struct call *call, const char *prefix) {
    bool has_package = false, takes_prefix = false;
    for (size_t i = 0; i < call->operands.count; i++)
        has_package |= package_kind_of(call->operands.items[i]) != PACKAGE_NONE;
    for (size_t i = 0; i < call->operands.count; i++) {
        const char *path = call->operands.items[i], *name = NULL;
        enum package_kind kind = package_kind_of(path);
        if (find_package(call, path) || (!kind && stage_holding(call, path, &name)))
            continue;
        bool to_prefix = prefix && (kind || (!has_package && path_is_folder(path)));
        if (!kind && !to_prefix && !stage_is_destdir(&call->store, path))
            continue;
        struct installable *package = read_package(call, path, kind ? kind : PACKAGE_STAGE);
        if (!package)
            return false;
        package->prefix = to_prefix ? prefix : NULL;
        takes_prefix |= to_prefix;
    }
    return !prefix || takes_prefix ||
           call_reject(call, "arguments",
                       "--prefix is for a package or a folder, and none is named");
}

// A folder that the system has anyway is left to the system's rules.
static void imply_on_target(struct store *store, const char *folder) {
    if (folder && !string_equal(folder, "/") &&
        target_lacks(store, path_join(store->arena, folder, "any-file"), true))
        target_add(store, &store->target.implied, folder);
}

static void imply_home_of(struct store *store, const char *program) {
    const char *real = store_real_path(store, program);
    imply_on_target(store, target_home_of(store->arena, path_normal(store->arena, program)));
    imply_on_target(store, real ? target_home_of(store->arena, real) : NULL);
}

static void describe_target(struct call *call) {
    struct store *store = &call->store;
    struct strings declared = call_values(call, "on-target"),
                   built = call_values(call, "forbid-rpath");
    for (size_t i = 0; i < declared.count; i++)
        target_add(store, &store->target.declared, call_locate_on_target(call, declared.items[i]));
    for (size_t i = 0; i < built.count; i++)
        target_add(store, &store->target.build_trees, built.items[i]);
}

static void imply_places(struct call *call, const char *prefix) {
    imply_on_target(&call->store, prefix);
    if (!call->system.python)
        return;
    imply_home_of(&call->store, call->system.python->path);
    struct strings sites = site_folders(&call->system, "/", false);
    for (size_t i = 0; i < sites.count; i++)
        if (string_ends(sites.items[i], "-packages")) // an editable install names its build tree
            imply_on_target(&call->store, sites.items[i]);
}

bool call_install(struct call *call) {
    if (call->command != &verify_command)
        return true;
    const char *prefix = call_value(call, "prefix");
    if (prefix)
        prefix = path_normal(call->arena, call_locate_on_target(call, prefix));
    if (!read_destdirs(call) || !read_operands(call, prefix))
        return false;
    call->store.overlay.runs_ldconfig = call_value(call, "ldconfig");
    if (!call->packages.count)
        return true;
    describe_target(call);
    struct install_outcome outcome = install_together(&call->system, &call->packages);
    if (outcome.flaw)
        return reject_package(call, outcome.culprit->path, outcome.flaw);
    imply_places(call, prefix);
    if (outcome.unread_records)
        report_add(&call->report,
                   &(struct finding){.severity = SEVERITY_WARNING,
                                     .code = "skipped",
                                     .cause = "old-release",
                                     .subject = "rpm",
                                     .message = arena_printf(
                                         call->arena, "an installed release may count, since %s",
                                         outcome.unread_records),
                                     .hint = "put an rpm that reads that database on PATH, or "
                                             "remove the installed release"});
    wheel_tags_check(&call->report, &call->system, &call->packages);
    return true;
}

bool call_is_installed(const struct call *call, const char *path) {
    const char *name = NULL;
    return package_kind_of(path) || stage_holding(call, path, &name);
}

static int compare_member_names(const void *left, const void *right) {
    const struct packed_file *a = left, *b = right;
    return strcmp(a->name, b->name);
}

// `below` is the name of a folder in the package, or "".
static void scan_members(struct scan *scan, struct installable *package, const char *below) {
    struct packed_files *files = &package->files;
    if (files->count)
        qsort(files->items, files->count, sizeof *files->items, compare_member_names);
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].place && (!*below || path_within(files->items[i].name, below)))
            scan_add_member(scan, files->items[i].place, files->items[i].name + strlen(below));
    for (size_t i = 0; i < package->unreadable.count; i++)
        strings_add(scan->store->arena, &scan->unreadable, package->unreadable.items[i]);
}

static bool scan_staged(struct call *call, struct scan *scan, const char *path) {
    const char *name = "";
    struct installable *stage = stage_holding(call, path, &name);
    if (path_is_folder(path)) {
        scan_members(scan, stage, name);
        return true;
    }
    errno = ENOENT;
    for (size_t i = 0; i < stage->files.count; i++) {
        const struct packed_file *file = &stage->files.items[i];
        if (file->place && string_equal(file->name, name) && scan_add(scan, file->place))
            return true;
    }
    return call_reject(call, "path", "%s: %s", path, strerror(errno));
}

bool call_scan_installed(struct call *call, struct scan *scan, const char *path) {
    if (!package_kind_of(path))
        return scan_staged(call, scan, path);
    struct installable *package = find_package(call, path);
    if (!package) {
        if (!(package = read_package(call, path, package_kind_of(path))))
            return false;
        const char *flaw = install_apart(&call->store, package);
        if (flaw)
            return reject_package(call, path, flaw);
    }
    scan_members(scan, package, "");
    return true;
}
