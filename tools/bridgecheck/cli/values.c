// The values of the options that several commands have.
#include "cli/command.h"

#include "common/path.h"

#include <stdlib.h>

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
        if (!release_is_well_formed(release))
            return call_reject(
                call, "arguments",
                "--max-version takes one symbol version, such as GLIBC_2.28 or "
                "GLIBCXX_3.4.25, not '%s'; `bridgecheck requires` shows those in use",
                given.items[i]);
        LIST_PUSH(call->arena, ceilings, (struct ceiling){release, false});
    }
    return true;
}

bool call_read_policy(struct call *call, bool of_diff) {
    call->report.strict = call_value(call, "strict");
    call->report.policy =
        (struct policy){call_values(call, "error"), call_values(call, "ignore"), of_diff};
    const char *flaw = policy_flaw(call->arena, &call->report.policy);
    return !flaw || call_reject(call, "arguments", "%s", flaw);
}

// One operand is a tree that may move. Several are taken to stay put in the working directory.
static const char *root_of_operands(const struct call *call) {
    const char *only = call->operands.count == 1 ? call->operands.items[0] : ".";
    return path_normal(call->arena, path_is_folder(only) ? only : path_folder(call->arena, only));
}

bool call_read_baseline(struct call *call) {
    struct report *report = &call->report;
    struct strings paths = call_values(call, "baseline");
    struct baseline *baseline = ARENA_NEW(call->arena, struct baseline, 1);
    report->root = root_of_operands(call);
    for (size_t i = 0; i < paths.count; i++) {
        const char *flaw = baseline_read(call->arena, paths.items[i], report->root,
                                         report->policy.of_diff, baseline);
        if (flaw)
            return call_reject(call, "path", "--baseline %s: %s", paths.items[i], flaw);
        report->baseline = baseline;
    }
    return true;
}
