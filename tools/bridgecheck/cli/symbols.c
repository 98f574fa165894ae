#include "cli/command.h"

#include "render/answers.h"

static const struct option_spec symbols_options[] = {
    {"match", 'e', "TEXT", "only symbols whose demangled name holds TEXT, in any case"},
    {"imports", 0, NULL, "list what the files leave undefined instead"},
    {0},
};

static enum status run_symbols(struct call *call) {
    struct scan scan;
    if (!call_scan(call, &call->operands, SCAN_TO_READ, &scan))
        return STATUS_USAGE;
    struct strings patterns = call_values(call, "match");
    struct listed_file *files = ARENA_NEW(call->arena, struct listed_file, scan.sound.count);
    bool matched = !patterns.count;
    for (size_t i = 0; i < scan.sound.count; i++) {
        struct library library = scan.sound.items[i];
        call_progress(i, library.path);
        files[i] =
            (struct listed_file){library.path, listing_of(call->arena, library.object, &patterns,
                                                          call_value(call, "imports"))};
        matched |= files[i].listing.count > 0;
    }
    call_progress(0, NULL);
    bool ok = matched && !call->report.failures;
    render_symbols(&call->output, &call->report, ok, files, scan.sound.count);
    return ok ? STATUS_HOLDS : STATUS_FAILS;
}

const struct command symbols_command = {
    .name = "symbols",
    .operands = "PATH...",
    .summary = "What do these files or folders export?",
    .options = {symbols_options, scan_options},
    .examples = "  bridgecheck symbols libmine.so\n"
                "  bridgecheck symbols -e moe -e topk /usr/local/corex/\n",
    .run = run_symbols,
};
