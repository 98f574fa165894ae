#include "cli/command.h"

#include "common/path.h"
#include "judge/verify.h"
#include "render/answers.h"

#ifndef BRIDGECHECK_LOAD_HELPER
#define BRIDGECHECK_LOAD_HELPER "/proc/self/exe"
#endif

static const struct option_spec verify_options[] = {
    {"manifest", 'm', "FILE", "what it must export: a manifest or a linker version script"},
    {"tier", 0, "NAME", "the tier of the manifest that it must reach (default: the last)"},
    {"require", 'r', "ENTRY", "one more entry, for every tier"},
    {"arch", 0, "NAME", "fail if its device code does not run on NAME: ivcore10, sm_80..."},
    {"forbid-rpath", 0, "DIR", "fail on a run path into DIR or into a stubs folder"},
    {"max-version", 0, "VERSION", "fail on a need above it, such as GLIBC_2.28; may repeat"},
    {"strict", 0, NULL, "warnings fail too"},
    {"error", 0, "CODE[/CAUSE]", "such findings fail, whatever their severity"},
    {"ignore", 0, "CODE[/CAUSE]", "such findings are only counted"},
    {"baseline", 0, "REPORT", "an earlier --json answer; only new findings fail"},
    {"quiet", 'q', NULL, "show only what fails, and the total"},
    {"sarif", 0, NULL, "answer in SARIF 2.1.0"},
    {"junit", 0, NULL, "answer in JUnit XML"},
    {"load", 0, NULL, "also load it, in a child process; this runs its code"},
    {"import", 0, NULL, "also import it, in a child interpreter; this runs its code"},
    {"timeout", 0, "SECONDS", "the child's time limit (default: 20; 180 for --import or torch)"},
    {0},
};

static bool read_entries(struct call *call, struct manifest *manifest) {
    struct strings required = call_values(call, "require"), files = call_values(call, "manifest");
    for (size_t i = 0; i < required.count; i++) {
        const char *flaw = manifest_add_entry(call->arena, manifest, required.items[i]);
        if (flaw)
            return call_reject(call, "manifest", "--require: %s", flaw);
    }
    if (files.count > 1)
        return call_reject(call, "arguments", "--manifest is given twice; join the files");
    if (!files.count)
        return true;
    struct manifest_error error = manifest_read(call->arena, files.items[0], manifest);
    if (error.line)
        return call_reject(call, "manifest", "%s:%zu: %s", files.items[0], error.line,
                           error.message);
    return !error.message ||
           call_reject(call, "manifest", "manifest %s: %s", files.items[0], error.message);
}

static bool choose_tier(struct call *call, struct demands *demands) {
    const struct manifest *manifest = demands->manifest;
    const char *name = call_value(call, "tier");
    demands->tier = name ? manifest_tier_number(manifest, name) : manifest->tiers.count;
    if (name && !demands->tier)
        return call_reject(call, "manifest", "there is no tier '%s'; the manifest has %s", name,
                           manifest->tiers.count ? strings_join(call->arena, &manifest->tiers, ", ")
                                                 : "none");
    if (manifest->entries.count && !manifest_asks_anything(manifest, demands->tier, true))
        return call_reject(call, "manifest", "tier '%s' has no entries, so any file would pass",
                           name);
    if (manifest->entries.count &&
        !manifest_asks_anything(manifest, demands->tier, demands->import))
        return call_reject(call, "manifest",
                           "only python: entries are asked for, and they need --import");
    return true;
}

static struct strings wanted_architectures(const struct call *call) {
    struct strings values = call_values(call, "arch"), wanted = {0};
    struct strings names =
        strings_split(call->arena, strings_join(call->arena, &values, ","), ",; ");
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i])
            strings_add_once(call->arena, &wanted, names.items[i]);
    return wanted;
}

static void note_local_paths(struct call *call, const struct strings *paths) {
    for (size_t i = 0; call->store.snapshot && i < paths->count; i++)
        if (*paths->items[i] == '/' && !path_within(paths->items[i], call->store.sysroot))
            report_add(&call->report,
                       &(struct finding){
                           .severity = SEVERITY_NOTE,
                           .code = "assumed",
                           .cause = "local",
                           .subject = paths->items[i],
                           .message = arena_printf(
                               call->arena, "%s is not in the snapshot, so this machine's is used",
                               paths->items[i]),
                           .hint = "ship it with the file, or take the snapshot of it too"});
}

static void note_limits_of_snapshot(struct call *call) {
    note_local_paths(call, &call->system.library_folders);
    note_local_paths(call, &call->system.preloads);
    if (call->store.snapshot)
        report_add(&call->report,
                   &(struct finding){
                       .severity = SEVERITY_NOTE,
                       .code = "skipped",
                       .cause = "snapshot",
                       .subject = "--sysroot",
                       .message = "a snapshot cannot tell of start-up code, noexec mounts, the "
                                  "working directory, or folders that it was not taken of",
                       .hint = "run `verify --load` on the host for those"});
}

static enum status run_verify(struct call *call) {
    struct manifest manifest = {0};
    struct demands demands = {
        .manifest = &manifest,
        .architectures = wanted_architectures(call),
        .forbidden_folders = call_values(call, "forbid-rpath"),
        .load = call_value(call, "load"),
        .import = call_value(call, "import"),
#ifndef BRIDGECHECK_STATIC
        .load_helper = BRIDGECHECK_LOAD_HELPER,
#endif
    };
    struct scan scan;
    if (!call_read_policy(call, false) || !call_read_baseline(call) ||
        !call_read_ceilings(call, &demands.ceilings) ||
        !call_read_timeout(call, &demands.seconds) || !read_entries(call, &manifest) ||
        !choose_tier(call, &demands) || !call_set_up_system(call) ||
        !call_scan(call, &call->operands,
                   manifest.entries.count || demands.import ? SCAN_TO_VERIFY : SCAN_TO_VERIFY_ANY,
                   &scan))
        return STATUS_USAGE;
    for (size_t i = 0; i < scan.sound.count; i++) {
        call_progress(i, scan.sound.items[i].path);
        verify_file(&call->report, &call->system, &demands, scan.sound.items[i]);
    }
    // What is demanded of a folder's libraries is not demanded of its programs.
    struct manifest no_entries = {0};
    struct demands of_programs = {.manifest = &no_entries,
                                  .architectures = demands.architectures,
                                  .ceilings = demands.ceilings,
                                  .forbidden_folders = demands.forbidden_folders};
    for (size_t i = 0; i < scan.programs.count; i++) {
        call_progress(scan.sound.count + i, scan.programs.items[i].path);
        verify_file(&call->report, &call->system, &of_programs, scan.programs.items[i]);
    }
    for (size_t i = 0; i < scan.refused.count; i++)
        verify_file(&call->report, &call->system, &demands, scan.refused.items[i]);
    call_progress(0, NULL);
    verify_finish(&call->report, &demands);
    note_limits_of_snapshot(call);
    render_verify(&call->output, &call->report);
    return call->report.failures ? STATUS_FAILS : STATUS_HOLDS;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "PATH...",
    .summary = "Does it export what it must, and will it load?",
    .options = {verify_options, install_options, scan_options, system_options},
    .examples = "  bridgecheck verify libmine.so\n"
                "  bridgecheck verify --manifest exports.txt --tier v1 --load libmine.so\n"
                "  bridgecheck verify --python python3 --import --require python:rms_norm ext.so\n"
                "  bridgecheck verify --python python3 dist/mine-1.0-cp311-cp311-linux_x86_64.whl\n"
                "  bridgecheck verify --host node build/Release/addon.node\n"
                "  bridgecheck verify --ignore-environment --provided 'libcuda.so*' stage\n",
    .run = run_verify,
};
