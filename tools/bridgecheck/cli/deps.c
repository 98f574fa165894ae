#include "cli/command.h"

#include "common/path.h"
#include "judge/checks.h"
#include "render/answers.h"

static const struct option_spec deps_options[] = {
    {"tree", 0, NULL, "in the text, show each library under the one that needs it"},
    {0},
};

static enum status run_deps(struct call *call) {
    struct scan scan;
    if (call->operands.count != 1 || path_is_folder(call->operands.items[0]))
        return call_refuse(call, "arguments", "name one file");
    if (!call_forbid_packages(call) || !call_set_up_system(call) ||
        !call_scan(call, &call->operands, SCAN_TO_READ, &scan))
        return STATUS_USAGE;
    const struct closure *closure =
        scan.sound.count ? closure_build(call->arena, &call->system, scan.sound.items[0]) : NULL;
    if (closure)
        check_libraries(&call->report, closure, &(struct map){0});
    render_deps(&call->output, &call->report, call->operands.items[0], closure,
                call_value(call, "tree"));
    return call->report.failures ? STATUS_FAILS : STATUS_HOLDS;
}

const struct command deps_command = {
    .name = "deps",
    .operands = "FILE",
    .summary = "Which libraries load, from where, and by which rule?",
    .options = {deps_options, system_options},
    .examples = "  bridgecheck deps libmine.so\n"
                "  bridgecheck deps --sysroot /srv/aarch64 -L sdk/lib64 libmine.so\n",
    .run = run_deps,
};
