#include "render/answers.h"

#include "common/lines.h"
#include "common/path.h"
#include "names/demangle.h"
#include "render/contrast.h"

enum {
    SHOWN_FLOOR_SYMBOLS = 3
};

// All but the versions. A fact that the files do not tell has no values.
struct demand_row {
    const char *key, *label;
    struct strings values;
    bool is_list;
};

static struct strings one_or_none(struct arena *arena, const char *value) {
    struct strings values = {0};
    if (value)
        strings_add(arena, &values, value);
    return values;
}

static void write_demand_row(struct arena *arena, struct output *output, struct demand_row row) {
    const char *joined = row.values.count ? strings_join(arena, &row.values, ", ") : NULL;
    if (output->format == FORMAT_JSON && row.is_list)
        output_strings(output, row.key, &row.values);
    else if (output->format == FORMAT_JSON)
        json_string(&output->json, row.key, joined);
    else if (output->format == FORMAT_TEXT && joined)
        terminal_printf(&output->terminal, STYLE_PLAIN, "%s: %s\n", row.label, joined);
    for (size_t i = 0; output->format == FORMAT_LINES && i < row.values.count; i++)
        LINES_RECORD(output->terminal.out, row.key, row.values.items[i]);
}

static void write_floors_json(struct output *output, const struct floors *floors) {
    struct json *json = &output->json;
    json_begin_object(json, "versions");
    for (size_t i = 0; i < floors->count; i++)
        json_string(json, floors->items[i].release.family, floors->items[i].release.number);
    json_end_object(json);
    json_begin_array(json, "floors");
    for (size_t i = 0; i < floors->count; i++) {
        json_begin_object(json, NULL);
        json_string(json, "version", floors->items[i].version);
        json_string(json, "library", floors->items[i].library);
        json_string(json, "file", floors->items[i].file);
        output_strings(output, "symbols", &floors->items[i].symbols);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_floor_text(struct arena *arena, const struct output *output,
                             const struct floor *floor) {
    const struct terminal *terminal = &output->terminal;
    const char *gcc = requirements_gcc(floor->release);
    terminal_printf(terminal, STYLE_BOLD, "%s %s", floor->release.family, floor->release.number);
    terminal_printf(terminal, STYLE_PLAIN, " (%s%s%s), for %s\n", floor->library,
                    gcc ? " of GCC " : "", gcc ? gcc : "", path_name(floor->file));
    size_t count = floor->symbols.count;
    size_t shown = output->all || count < SHOWN_FLOOR_SYMBOLS ? count : SHOWN_FLOOR_SYMBOLS;
    for (size_t i = 0; i < shown; i++)
        contrast_write(
            terminal,
            (struct labelled){i ? "" : "set by", demangle(arena, floor->symbols.items[i])},
            (struct labelled){0}, output->all);
    if (!count)
        contrast_write(terminal, (struct labelled){"set by", floor->version}, (struct labelled){0},
                       true);
    if (shown < count)
        terminal_printf(terminal, STYLE_DIM, "  %-9sand %zu more\n", "", count - shown);
}

void render_requirements(struct output *output, const struct report *report,
                         const struct requirements *requirements) {
    struct arena *arena = report->arena;
    const struct floors *floors = &requirements->floors;
    int level = requirements->x86_level;
    const struct demand_row rows[] = {
        {"other_versions", "other versions", requirements->other_versions, true},
        {"libraries", "libraries", requirements->libraries, true},
        {"machines", "machine", requirements->machines, true},
        {"processor_level", "processor level",
         one_or_none(arena, level > 1 ? arena_printf(arena, "x86-64-v%d", level) : NULL), false},
        {"architectures", "device code", requirements->architectures, true},
        {"string_abi", "std::string ABI", one_or_none(arena, requirements->string_abi), false},
        {"python", "Python", requirements->pythons, false},
    };
    output_begin(output, !report->failures);
    if (output->format == FORMAT_JSON)
        write_floors_json(output, floors);
    for (size_t i = 0; i < floors->count; i++) {
        const struct floor *floor = &floors->items[i];
        if (output->format == FORMAT_TEXT)
            write_floor_text(arena, output, floor);
        if (output->format == FORMAT_LINES)
            LINES_RECORD(output->terminal.out, "version", floor->release.family,
                         floor->release.number, floor->library, floor->file);
    }
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        write_demand_row(arena, output, rows[i]);
    output_end(output, report);
}
