#include "render/answers.h"

#include "common/lines.h"

static void write_listing_json(struct json *json, const struct listed_file *file) {
    json_begin_object(json, NULL);
    json_string(json, "path", file->path);
    json_begin_array(json, "symbols");
    for (size_t i = 0; i < file->listing.count; i++) {
        const struct listed_symbol *symbol = &file->listing.items[i];
        json_begin_object(json, NULL);
        json_string(json, "name", symbol->name);
        json_string(json, "demangled", symbol->demangled);
        json_string(json, "version", symbol->version);
        json_string(json, "type", symbol->type);
        json_string(json, "binding", symbol->binding);
        json_bool(json, "default", symbol->is_default);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_listing_lines(FILE *out, const struct listed_file *file) {
    for (size_t i = 0; i < file->listing.count; i++) {
        const struct listed_symbol *symbol = &file->listing.items[i];
        LINES_RECORD(out, "symbol", file->path, symbol->name, symbol->demangled, symbol->version,
                     symbol->type);
    }
}

static void write_listing_text(const struct terminal *terminal, const struct listed_file *file) {
    static const char padding[] = "         ";
    if (file->listing.count)
        terminal_printf(terminal, STYLE_BOLD, "%s: %zu symbol%s\n", file->path, file->listing.count,
                        string_plural(file->listing.count));
    for (size_t i = 0; i < file->listing.count; i++) {
        const struct listed_symbol *symbol = &file->listing.items[i];
        fputs("  ", terminal->out);
        terminal_write(terminal, STYLE_DIM, symbol->type);
        fputs(&padding[strlen(symbol->type)], terminal->out);
        terminal_write(terminal, STYLE_PLAIN, symbol->demangled);
        if (symbol->version && !symbol->linker_made) {
            terminal_write(terminal, STYLE_DIM, symbol->is_default ? "@@" : "@");
            terminal_write(terminal, STYLE_DIM, symbol->version);
        }
        fputc('\n', terminal->out);
    }
}

void render_symbols(struct output *output, const struct report *report, bool ok,
                    const struct listed_file *files, size_t count) {
    size_t total = 0;
    output_begin(output, ok);
    if (output->format == FORMAT_JSON)
        json_begin_array(&output->json, "files");
    for (size_t i = 0; i < count; i++) {
        total += files[i].listing.count;
        if (output->format == FORMAT_JSON)
            write_listing_json(&output->json, &files[i]);
        else if (output->format == FORMAT_LINES)
            write_listing_lines(output->terminal.out, &files[i]);
        else
            write_listing_text(&output->terminal, &files[i]);
    }
    if (output->format == FORMAT_JSON)
        json_end_array(&output->json);
    if (output->format == FORMAT_TEXT && count && !total)
        terminal_printf(&output->terminal, STYLE_PLAIN, "no such symbol in %zu file%s\n", count,
                        string_plural(count));
    output_end(output, report);
}
