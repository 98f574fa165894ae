#include "render/answers.h"

#include "common/lines.h"

void render_snapshot(struct output *output, const struct report *report,
                     const struct mirror *mirror, const char *python) {
    const struct {
        const char *key;
        uint64_t value;
    } totals[] = {{"skeletons", mirror->skeletons},
                  {"left_out", mirror->left_out},
                  {"bytes", mirror->bytes},
                  {"original_bytes", mirror->original_bytes}};
    output_begin(output, !report->failures);
    if (output->format == FORMAT_JSON) {
        json_string(&output->json, "path", mirror->root);
        json_string(&output->json, "python", python);
    }
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        if (output->format == FORMAT_JSON)
            json_integer(&output->json, totals[i].key, (long long)totals[i].value);
        if (output->format == FORMAT_LINES)
            LINES_RECORD(output->terminal.out, totals[i].key,
                         arena_printf(report->arena, "%llu", (unsigned long long)totals[i].value));
    }
    output_end(output, report);
    if (output->format != FORMAT_TEXT || report->failures)
        return;
    terminal_write(&output->terminal, STYLE_GREEN, "ok: ");
    terminal_printf(&output->terminal, STYLE_BOLD, "%s: %zu file%s of %.1f MB, kept in %.1f MB\n",
                    mirror->root, mirror->skeletons, string_plural(mirror->skeletons),
                    (double)mirror->original_bytes / 1e6, (double)mirror->bytes / 1e6);
    terminal_printf(&output->terminal, STYLE_PLAIN,
                    "Pack it with tar, which keeps its links. Then, anywhere:\n");
    terminal_printf(&output->terminal, STYLE_PLAIN, "  bridgecheck verify --sysroot %s%s%s FILE\n",
                    mirror->root, python ? " --python " : "", python ? python : "");
}
