#include "cli/command.h"

#include "common/path.h"
#include "package/unpack.h"
#include "render/answers.h"

static const struct option_spec diff_options[] = {
    {"match", 'e', "TEXT", "only changes whose demangled names hold TEXT, in any case"},
    {"breaking", 0, NULL, "fail only on a change that breaks a user of the old side"},
    {0},
};

static bool is_tree(const char *path) {
    return path_is_folder(path) || package_kind_of(path);
}

static enum status run_diff(struct call *call) {
    if (call->operands.count != 2)
        return call_refuse(call, "arguments", "name two files or two folders, the old one first");
    // An old library that cannot be read could hide any break.
    enum scan_purpose purpose = call_value(call, "breaking") ? SCAN_TO_VERIFY : SCAN_TO_READ;
    struct scan sides[2];
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (!call_scan(call, &(struct strings){&call->operands.items[i], 1, 1}, purpose, &sides[i]))
            return STATUS_USAGE;
    struct strings patterns = call_values(call, "match");
    bool trees = sides[0].sound.count > 1 || sides[1].sound.count > 1 ||
                 (is_tree(call->operands.items[0]) && is_tree(call->operands.items[1]));
    struct difference difference = {0};
    if (!call->report.failures)
        difference =
            difference_between(&call->store, &sides[0].sound, &sides[1].sound, trees, &patterns);
    size_t others = difference.changed.count + difference.moved.count + difference.added.count;
    bool ok =
        !call->report.failures && !difference.breaking && (!others || call_value(call, "breaking"));
    render_difference(&call->output, &call->report, ok, &difference);
    return ok ? STATUS_HOLDS : STATUS_FAILS;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Which exports came, went or changed between two files or SDK trees?",
    .options = {diff_options, scan_options},
    .examples =
        "  bridgecheck diff old/libixformer.so new/libixformer.so\n"
        "  bridgecheck diff -e ixformer::infer /usr/local/corex-4.3.8 /usr/local/corex-4.4.0\n",
    .run = run_diff,
};
