#include "cli/command.h"

#include "render/answers.h"

static const struct option_spec requires_options[] = {
    {"max-version", 0, "VERSION", "fail on a need above it, such as GLIBC_2.28; may repeat"},
    {0},
};

static enum status run_requires(struct call *call) {
    struct ceilings ceilings = {0};
    struct scan scan;
    if (!call_read_ceilings(call, &ceilings) ||
        !call_scan(call, &call->operands, SCAN_TO_VERIFY_ANY, &scan))
        return STATUS_USAGE;
    struct libraries files = scan.sound;
    for (size_t i = 0; i < scan.programs.count; i++)
        LIST_PUSH(call->arena, &files, scan.programs.items[i]);
    for (size_t i = 0; i < files.count; i++)
        floors_check(&call->report, files.items[i], &ceilings);
    floors_check_unapplied(&call->report, &ceilings);
    struct requirements requirements = requirements_of(call->arena, &files);
    render_requirements(&call->output, &call->report, &requirements);
    return call->report.failures ? STATUS_FAILS : STATUS_HOLDS;
}

const struct command requires_command = {
    .name = "requires",
    .operands = "PATH...",
    .summary = "What must a host have: which glibc, libstdc++, libraries and Python?",
    .options = {requires_options, scan_options},
    .examples = "  bridgecheck requires libmine.so\n"
                "  bridgecheck requires --max-version GLIBC_2.28 --json stage/\n",
    .run = run_requires,
};
