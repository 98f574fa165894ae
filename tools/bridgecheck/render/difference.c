#include "render/answers.h"

#include "common/lines.h"
#include "common/path.h"
#include "render/contrast.h"

enum {
    SHOWN_CHANGES = 40
};

static void write_export_members(struct json *json, const struct export *export) {
    json_string(json, "library", export->library);
    json_string(json, "name", export->name);
    json_string(json, "demangled", export->demangled);
    json_string(json, "version", export->version);
    json_string(json, "type", export->type);
    json_integer(json, "size", (long long)export->size);
    json_bool(json, "default", export->is_default);
}

static void write_export_json(struct json *json, const char *key, const struct export *export) {
    json_begin_object(json, key);
    write_export_members(json, export);
    json_end_object(json);
}

static bool is_excused(const struct change *change) {
    return change->ignored || change->known;
}

static void write_change_json(struct json *json, const struct change *change) {
    json_begin_object(json, NULL);
    if (change->cause) {
        json_string(json, "cause", change->cause);
        write_export_json(json, "old", &change->old);
        write_export_json(json, "new", &change->new);
    } else {
        write_export_members(json, change->old.name ? &change->old : &change->new);
    }
    json_bool(json, "breaking", change->breaks && !is_excused(change));
    json_string(json, "id", change->id);
    if (change->ignored)
        json_bool(json, "ignored", true);
    if (change->known)
        json_bool(json, "known", true);
    json_end_object(json);
}

static const char *with_version(struct arena *arena, const struct export *export) {
    return export->version ? arena_printf(arena, "%s@%s", export->demangled, export->version)
                           : export->demangled;
}

// The name, with the part of the symbol that the cause is about.
static const char *side_of_change(struct arena *arena, const struct export *export,
                                  const char *cause) {
    if (string_equal(cause, "default-version") && export->is_default)
        return arena_printf(arena, "%s@@%s", export->demangled, export->version);
    const char *name = with_version(arena, export);
    if (string_equal(cause, "size"))
        return arena_printf(arena, "%s, %llu bytes", name, (unsigned long long)export->size);
    return string_equal(cause, "type") ? arena_printf(arena, "%s, %s", name, export->type) : name;
}

static void write_change_text(struct arena *arena, const struct output *output, const char *kind,
                              const struct change *change) {
    const struct terminal *terminal = &output->terminal;
    const struct export *export = change->new.name ? &change->new : &change->old;
    enum style style = change->cause ? STYLE_YELLOW : change->new.name ? STYLE_GREEN : STYLE_RED;
    terminal_printf(terminal, style, "%s: ", kind);
    if (string_equal(change->cause, "moved"))
        terminal_printf(terminal, STYLE_PLAIN, "%s to ", path_name(change->old.library));
    if (!string_equal(kind, "changed")) {
        terminal_printf(terminal, STYLE_PLAIN, "%s: %s%s\n", path_name(export->library),
                        with_version(arena, export),
                        change->old.name && !change->breaks ? " (compatible)" : "");
        return;
    }
    terminal_printf(terminal, STYLE_PLAIN, "%s (%s%s)\n", path_name(export->library), change->cause,
                    change->breaks ? "" : ", compatible");
    contrast_write(
        terminal, (struct labelled){"old", side_of_change(arena, &change->old, change->cause)},
        (struct labelled){"new", side_of_change(arena, &change->new, change->cause)}, output->all);
}

// The text leaves out what is excused, and what breaks comes first, since a long list is cut.
static struct changes for_text(struct arena *arena, const struct changes *all) {
    struct changes shown = {0};
    for (int breaks = 1; breaks >= 0; breaks--)
        for (size_t i = 0; i < all->count; i++)
            if (all->items[i].breaks == breaks && !is_excused(&all->items[i]))
                LIST_PUSH(arena, &shown, all->items[i]);
    return shown;
}

static void write_changes(struct arena *arena, struct output *output, const char *kind,
                          const struct changes *all) {
    struct changes shown =
        output->format == FORMAT_TEXT && !output->all ? for_text(arena, all) : *all;
    const struct changes *changes = &shown;
    bool cut = output->format == FORMAT_TEXT && !output->all && changes->count > SHOWN_CHANGES;
    if (output->format == FORMAT_JSON)
        json_begin_array(&output->json, kind);
    for (size_t i = 0; i < (cut ? SHOWN_CHANGES : changes->count); i++) {
        const struct change *change = &changes->items[i];
        if (output->format == FORMAT_JSON)
            write_change_json(&output->json, change);
        else if (output->format == FORMAT_LINES)
            LINES_RECORD(output->terminal.out, kind, change->old.library, change->old.name,
                         change->new.library, change->new.name, change->cause,
                         change->breaks && !is_excused(change) ? "breaking" : NULL);
        else
            write_change_text(arena, output, kind, change);
    }
    if (output->format == FORMAT_JSON)
        json_end_array(&output->json);
    if (cut)
        terminal_printf(&output->terminal, STYLE_DIM,
                        "and %zu more %s (--all lists them, -e picks some)\n",
                        changes->count - SHOWN_CHANGES, kind);
}

void render_difference(struct output *output, const struct report *report, bool ok,
                       const struct difference *difference) {
    output_begin(output, ok);
    write_changes(report->arena, output, "removed", &difference->removed);
    write_changes(report->arena, output, "changed", &difference->changed);
    write_changes(report->arena, output, "moved", &difference->moved);
    write_changes(report->arena, output, "added", &difference->added);
    if (output->format == FORMAT_JSON) {
        json_integer(&output->json, "id_form", BASELINE_ID_FORM);
        json_integer(&output->json, "unchanged", (long long)difference->unchanged);
        json_integer(&output->json, "breaking", (long long)difference->breaking);
    }
    if (output->format == FORMAT_TEXT && !report->failures)
        terminal_printf(
            &output->terminal, STYLE_BOLD,
            "%zu removed, %zu changed, %zu moved, %zu added, %zu unchanged; %zu breaking%s\n",
            difference->removed.count, difference->changed.count, difference->moved.count,
            difference->added.count, difference->unchanged, difference->breaking,
            difference->excused ? arena_printf(report->arena, ", %zu ignored or in the baseline",
                                               difference->excused)
                                : "");
    output_end(output, report);
}
