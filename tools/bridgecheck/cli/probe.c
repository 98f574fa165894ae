#include "cli/command.h"

#include "render/answers.h"

static const struct option_spec probe_options[] = {
    {"symbol", 's', "ENTRY", "a C, C++ or mangled name, a signature, a glob or an error line"},
    {0},
};

static bool parse_questions(struct call *call, const struct strings *texts, struct entry *entries) {
    if (!texts->count)
        return call_reject(call, "arguments", "say what to look for, with -s ENTRY");
    for (size_t i = 0; i < texts->count; i++) {
        const char *flaw =
            entry_parse(call->arena, entry_from_message(call->arena, texts->items[i]), &entries[i]);
        if (!flaw &&
            (entries[i].forbidden || entries[i].attribute || entries[i].kind == ENTRY_NEEDED))
            flaw = "!, python: and needs: belong to `verify --require`";
        if (flaw)
            return call_reject(call, "arguments", "-s '%.80s': %s", texts->items[i], flaw);
    }
    return true;
}

static enum status run_probe(struct call *call) {
    struct strings texts = call_values(call, "symbol");
    struct entry *entries = ARENA_NEW(call->arena, struct entry, texts.count);
    if (!parse_questions(call, &texts, entries))
        return STATUS_USAGE;
    call->store.lookups_only = true;
    for (size_t i = 0; i < texts.count; i++)
        call->store.lookups_only &= entries[i].kind == ENTRY_SYMBOL;
    struct scan scan;
    if (!call_scan(call, &call->operands, SCAN_TO_READ, &scan))
        return STATUS_USAGE;
    struct probe *probes = ARENA_NEW(call->arena, struct probe, texts.count);
    bool ok = !call->report.failures;
    for (size_t i = 0; i < texts.count; i++) {
        call_progress(scan.sound.count, entries[i].text);
        probes[i] = probe_entry(call->arena, &entries[i], &scan.sound);
        ok &= probes[i].definitions.count > 0;
    }
    call_progress(0, NULL);
    render_probes(&call->output, &call->report, ok, probes, texts.count);
    return ok ? STATUS_HOLDS : STATUS_FAILS;
}

const struct command probe_command = {
    .name = "probe",
    .operands = "-s ENTRY... PATH...",
    .summary = "Who defines this name or signature, and if nobody, what comes closest?",
    .options = {probe_options, scan_options},
    .examples =
        "  bridgecheck probe -s cuinferCustomGemm /usr/local/corex/lib64\n"
        "  bridgecheck probe -s 'ixformer::infer::silu_and_mul(at::Tensor&, at::Tensor&)' .\n"
        "  bridgecheck probe -s _ZN3c106detail14torchCheckFailEPKcS2_jRKSs torch/lib\n",
    .run = run_probe,
};
