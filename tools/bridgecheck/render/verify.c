#include "render/answers.h"

#include "common/lines.h"

static void write_file_json(struct output *output, const struct file_result *file) {
    struct json *json = &output->json;
    json_begin_object(json, NULL);
    json_string(json, "path", file->path);
    json_string(json, "tier", file->tier);
    json_bool(json, "ok", file->ok);
    json_integer(json, "libraries", (long long)file->libraries);
    json_integer(json, "checked", (long long)file->bound);
    json_integer(json, "assumed", (long long)file->assumed);
    output_strings(output, "architectures", &file->architectures);
    json_string(json, "torch", file->torch);
    json_string(json, "load", file->load);
    json_string(json, "import", file->import);
    json_end_object(json);
}

static void write_file_text(struct arena *arena, const struct terminal *terminal,
                            const struct file_result *file) {
    struct strings facts = {0};
    if (file->tier)
        strings_add(arena, &facts, arena_printf(arena, "tier %s", file->tier));
    if (file->libraries || file->ok)
        strings_add(arena, &facts,
                    arena_printf(arena, "%zu librar%s, %zu import%s bound", file->libraries,
                                 file->libraries == 1 ? "y" : "ies", file->bound,
                                 string_plural(file->bound)));
    if (file->assumed)
        strings_add(arena, &facts, arena_printf(arena, "%zu assumed", file->assumed));
    if (file->torch)
        strings_add(arena, &facts, "after import torch");
    if (file->architectures.count)
        strings_add(arena, &facts,
                    arena_printf(arena, "device code for %s",
                                 strings_join(arena, &file->architectures, " and ")));
    if (file->load)
        strings_add(arena, &facts, arena_printf(arena, "load %s", file->load));
    if (file->import)
        strings_add(arena, &facts, arena_printf(arena, "import %s", file->import));
    terminal_write(terminal, file->ok ? STYLE_GREEN : STYLE_RED, file->ok ? "ok: " : "failed: ");
    terminal_write(terminal, STYLE_BOLD, file->path);
    terminal_printf(terminal, STYLE_PLAIN, "%s%s\n", facts.count ? ": " : "",
                    strings_join(arena, &facts, ", "));
}

void render_verify(struct output *output, const struct report *report) {
    output_begin(output, !report->failures);
    if (output->format == FORMAT_JSON)
        json_begin_array(&output->json, "files");
    if (output->format == FORMAT_TEXT) // the verdicts come last, where the eye is
        output_end(output, report);
    for (size_t i = 0; i < report->files.count; i++) {
        const struct file_result *file = &report->files.items[i];
        if (output->format == FORMAT_JSON)
            write_file_json(output, file);
        else if (output->format == FORMAT_LINES)
            LINES_RECORD(output->terminal.out, "file", file->path, file->tier);
        else
            write_file_text(report->arena, &output->terminal, file);
    }
    if (output->format == FORMAT_JSON) {
        json_end_array(&output->json);
        json_integer(&output->json, "passed_over", (long long)report->passed_over);
    }
    if (output->format == FORMAT_TEXT && report->passed_over)
        terminal_printf(&output->terminal, STYLE_DIM, "%zu other file%s passed over\n",
                        report->passed_over, string_plural(report->passed_over));
    if (output->format != FORMAT_TEXT)
        output_end(output, report);
}
