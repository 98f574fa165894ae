#include "cli/command.h"

#include "common/path.h"
#include "judge/excuses.h"
#include "package/install.h"
#include "render/answers.h"

static const struct option_spec diff_options[] = {
    {"match", 'e', "TEXT", "only changes whose demangled names hold TEXT, in any case"},
    {"breaking", 0, NULL, "fail only on a change that breaks a user of the old side"},
    {"ignore", 0, "KIND[/CAUSE]", "such changes are only counted: removed, changed/size..."},
    {"baseline", 0, "REPORT", "an earlier --json answer; only new changes fail"},
    {0},
};

// A tarball's files often lie in one folder that is named after its release.
static const char *below_release_folder(struct arena *arena, const char *root,
                                        const struct libraries *libraries) {
    const char *first =
        libraries->count ? path_relative(arena, root, libraries->items[0].path) : "";
    const char *name = arena_copy(arena, first, strcspn(first, "/"));
    if (!strchr(first, '/') || !name[package_stem_length(name)])
        return root;
    for (size_t i = 1; i < libraries->count; i++)
        if (!path_within(path_relative(arena, root, libraries->items[i].path), name))
            return root;
    return path_join(arena, root, name);
}

static struct release_tree tree_of(struct arena *arena, const char *operand,
                                   const struct scan *scan) {
    const char *root = package_kind_of(operand)  ? install_own_folder(arena, operand)
                       : path_is_folder(operand) ? operand
                                                 : NULL;
    if (package_kind_of(operand))
        root = below_release_folder(arena, root, &scan->sound);
    return (struct release_tree){root, scan->sound, scan->aliases};
}

static enum status run_diff(struct call *call) {
    if (call->operands.count != 2)
        return call_refuse(call, "arguments", "name two files or two folders, the old one first");
    if (!call_read_policy(call, true) || !call_read_baseline(call))
        return STATUS_USAGE;
    // An old library that cannot be read could hide any break.
    enum scan_purpose purpose = call_value(call, "breaking") ? SCAN_TO_VERIFY : SCAN_TO_READ;
    struct scan sides[2];
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (!call_scan(call, &(struct strings){&call->operands.items[i], 1, 1}, purpose, &sides[i]))
            return STATUS_USAGE;
    struct strings patterns = call_values(call, "match");
    struct release_tree old = tree_of(call->arena, call->operands.items[0], &sides[0]);
    struct release_tree new = tree_of(call->arena, call->operands.items[1], &sides[1]);
    struct difference difference = {0};
    if (!call->report.failures)
        difference = difference_between(&call->store, &old, &new, &patterns);
    excuses_apply(&difference, &call->report, &old, &new);
    bool ok = !call->report.failures &&
              !(call_value(call, "breaking") ? difference.breaking : difference.unexcused);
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
