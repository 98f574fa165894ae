#include "cli/command.h"

#include "common/path.h"
#include "doctor/vendor.h"
#include "render/answers.h"
#include "resolve/python.h"
#include "snapshot/capture.h"

#include <errno.h>

enum {
    INSPECTION_SECONDS = 60
};

static const struct option_spec snapshot_options[] = {
    {"output", 'o', "DIR", "where to write it: a new or empty folder"},
    {"corex", 0, "DIR", "with no path: the SDK's root, as for doctor"},
    {"ixformer", 0, "DIR", "with no path: ixformer's package folder, as for doctor"},
    {0},
};

static void name_libraries_in(struct call *call, const char *folder) {
    struct strings names = folder ? store_list(&call->store, folder) : (struct strings){0};
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_join(call->arena, folder, names.items[i]);
        if (scan_name_is_library(names.items[i]) && path_real(call->arena, path))
            strings_add(call->arena, &call->operands, path);
    }
}

// Adds the operands and options that name the SDK, ixformer and the interpreter.
static bool name_what_doctor_finds(struct call *call) {
    struct doctor_request request = {.corex = call_value(call, "corex"),
                                     .ixformer = call_value(call, "ixformer"),
                                     .python = call_value(call, "python"),
                                     .arch = "",
                                     .seconds = INSPECTION_SECONDS};
    if (call_value(call, "sysroot"))
        return call_reject(call, "arguments", "with --sysroot, name a file or a folder");
    struct sdk sdk = sdk_find(call->arena, &request);
    if (request.corex && !sdk.root)
        return call_reject(call, "path", "--corex %s: %s", request.corex, sdk.reason);
    struct python python = python_inspect(call->arena, &request, &sdk);
    if (request.ixformer && !python.ixformer.root)
        return call_reject(call, "path", "--ixformer %s: %s", request.ixformer,
                           python.ixformer.problem);
    struct report unread = {.arena = call->arena};
    struct vendor vendor =
        vendor_read(&unread, &(struct store){.arena = call->arena}, &sdk, &python);
    name_libraries_in(call, sdk.library_dir);
    name_libraries_in(call, sdk.driver_dir);
    const struct strings *lists[] = {&python.ixformer.libraries, &python.torch.libraries};
    for (size_t l = 0; l < COUNT_OF(lists); l++)
        for (size_t i = 0; i < lists[l]->count; i++)
            strings_add(call->arena, &call->operands, lists[l]->items[i]);
    for (size_t i = 0; i < vendor.runtime_dirs.count; i++)
        call_add_value(call, "library-path", vendor.runtime_dirs.items[i]);
    if (python.executable)
        call_add_value(call, "python", python.executable);
    return call->operands.count ||
           call_reject(call, "arguments",
                       "doctor finds no CoreX, ixformer or torch here; name a file or a folder");
}

static bool check_output(struct call *call, const char *folder) {
    struct strings names = {0};
    if (!folder)
        return call_reject(call, "arguments", "say where to write it, with -o DIR");
    if (!path_list(call->arena, folder, &names) && errno != ENOENT)
        return call_reject(call, "path", "-o %s: %s", folder, strerror(errno));
    return !names.count ||
           call_reject(call, "path", "-o %s: it is not empty; remove it, or name another", folder);
}

static bool check_system(struct call *call) {
    const struct interpreter *python = call->system.python;
    if (call->store.snapshot)
        return call_reject(call, "path", "--sysroot is a snapshot already; copy it");
    return !python || python->program.object ||
           call_reject(call, "path", "--python %s: it is a script; pass its sys.executable",
                       python->path);
}

static enum status run_snapshot(struct call *call) {
    const char *folder = call_value(call, "output");
    if (!check_output(call, folder) || !call_forbid_packages(call))
        return STATUS_USAGE;
    if (call->operands.count && (call_value(call, "corex") || call_value(call, "ixformer")))
        return call_refuse(call, "arguments", "--corex and --ixformer apply only with no path");
    if (!call->operands.count && !name_what_doctor_finds(call))
        return STATUS_USAGE;
    struct visits visits = {0}, scanned = {0};
    struct scan scan;
    call->store.visits = &visits;
    bool ready = call_set_up_system(call) && check_system(call);
    call->store.visits = &scanned;
    ready = ready && call_scan(call, &call->operands, SCAN_TO_COPY, &scan);
    call->store.visits = NULL;
    if (!ready)
        return STATUS_USAGE;
    struct mirror mirror = {.root = folder};
    if (!call->report.failures) {
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            return call_refuse(call, "path", "-o %s: %s", folder, strerror(errno));
        mirror = capture_snapshot(&call->system, &scan, &visits, &scanned, folder);
    }
    call_progress(0, NULL);
    if (mirror.failure)
        return call_refuse(call, "path", "cannot write %s; remove %s, which is incomplete",
                           mirror.failure, folder);
    render_snapshot(&call->output, &call->report, &mirror,
                    call->system.python ? call->system.python->path : NULL);
    return call->report.failures ? STATUS_FAILS : STATUS_HOLDS;
}

const struct command snapshot_command = {
    .name = "snapshot",
    .operands = "-o DIR [PATH]...",
    .summary = "Copy these files and all that they load, as a sysroot with no code in it.",
    .options = {snapshot_options, scan_options, system_options},
    .examples = "  bridgecheck snapshot -o target\n"
                "  bridgecheck snapshot -o target --python python3 /opt/vendor/lib\n"
                "  bridgecheck verify --sysroot target --python python3 my_extension.so\n",
    .run = run_snapshot,
};
