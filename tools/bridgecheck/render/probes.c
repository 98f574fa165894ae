#include "render/answers.h"

#include "common/lines.h"
#include "names/demangle.h"
#include "read/symbol.h"
#include "render/contrast.h"

enum {
    SHOWN_DEFINITIONS = 20
};

static const char *name_of(struct definition definition) {
    return symbol_name(definition.library.object, definition.symbol);
}

static void write_probe_json(struct arena *arena, struct json *json, const struct probe *probe) {
    json_begin_object(json, NULL);
    json_string(json, "entry", probe->entry->text);
    json_bool(json, "found", probe->definitions.count > 0);
    json_begin_array(json, "definitions");
    for (size_t i = 0; i < probe->definitions.count; i++) {
        struct definition definition = probe->definitions.items[i];
        json_begin_object(json, NULL);
        json_string(json, "library", definition.library.path);
        json_string(json, "name", name_of(definition));
        json_string(json, "demangled", demangle(arena, name_of(definition)));
        json_string(json, "version",
                    symbol_version_name(definition.library.object, definition.symbol));
        json_string(json, "type", symbol_type(definition.library.object, definition.symbol));
        json_end_object(json);
    }
    json_end_array(json);
    if (!probe->definitions.count) {
        json_string(json, "cause", probe->miss.cause);
        json_string(json, "library", probe->miss.library);
        json_string(json, "offered", probe->miss.offered);
        json_string(json, "message", probe->explanation);
        json_string(json, "hint", probe->miss.fix);
    }
    json_end_object(json);
}

static void write_probe_line(FILE *out, const struct probe *probe) {
    if (probe->definitions.count)
        LINES_RECORD(out, "found", probe->entry->text, name_of(probe->definitions.items[0]),
                     probe->definitions.items[0].library.path);
    else
        LINES_RECORD(out, "missing", probe->entry->text, probe->miss.cause, probe->explanation);
}

static void write_probe_text(struct arena *arena, const struct output *output,
                             const struct probe *probe) {
    const struct terminal *terminal = &output->terminal;
    size_t count = probe->definitions.count;
    size_t shown = output->all || count < SHOWN_DEFINITIONS ? count : SHOWN_DEFINITIONS;
    terminal_write(terminal, count ? STYLE_GREEN : STYLE_RED, count ? "found: " : "missing: ");
    terminal_printf(terminal, STYLE_BOLD, "%s\n", probe->entry->text);
    for (size_t i = 0; i < shown; i++) {
        struct definition definition = probe->definitions.items[i];
        const char *detail = probe->entry->kind == ENTRY_SYMBOL
                                 ? symbol_type(definition.library.object, definition.symbol)
                                 : demangle(arena, name_of(definition));
        terminal_printf(terminal, STYLE_PLAIN, "  %s: %s\n", definition.library.path, detail);
    }
    if (shown < count)
        terminal_printf(terminal, STYLE_DIM, "  and %zu more (--all lists them)\n", count - shown);
    if (count)
        return;
    terminal_printf(terminal, STYLE_PLAIN, "  %s (%s)\n", probe->miss.reason, probe->miss.cause);
    contrast_write(terminal, (struct labelled){"wanted", near_miss_wanted(arena, probe->entry)},
                   (struct labelled){"offered", probe->miss.offered}, output->all);
    terminal_printf(terminal, STYLE_GREEN, "  %-9s", "fix");
    terminal_printf(terminal, STYLE_PLAIN, "%s\n", probe->miss.fix);
}

void render_probes(struct output *output, const struct report *report, bool ok,
                   const struct probe *probes, size_t count) {
    output_begin(output, ok);
    if (output->format == FORMAT_JSON)
        json_begin_array(&output->json, "probes");
    for (size_t i = 0; i < count; i++) {
        if (output->format == FORMAT_JSON)
            write_probe_json(report->arena, &output->json, &probes[i]);
        else if (output->format == FORMAT_LINES)
            write_probe_line(output->terminal.out, &probes[i]);
        else
            write_probe_text(report->arena, output, &probes[i]);
    }
    if (output->format == FORMAT_JSON)
        json_end_array(&output->json);
    output_end(output, report);
}
