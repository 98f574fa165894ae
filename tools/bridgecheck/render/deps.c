#include "render/answers.h"

#include "common/lines.h"
#include "common/path.h"

// What an earlier dlopen brought in is reused by its SONAME, wherever the target would look.
static const char *rule_of(const struct need *need) {
    enum stage_kind kind = need->found ? need->found->stage->kind : STAGE_TARGET;
    return search_rule_name(kind == STAGE_PRELOAD ? RULE_PRELOAD
                            : kind == STAGE_TORCH ? RULE_TORCH
                                                  : need->sighting.place.rule);
}

static void write_need_json(struct json *json, const struct need *need) {
    json_begin_object(json, NULL);
    json_string(json, "name", need->name);
    json_string(json, "path", need->sighting.library.path);
    json_string(json, "rule", rule_of(need));
    json_string(json, "rule_of", need->sighting.place.owner);
    json_string(json, "needed_by", need->by->library.path);
    json_end_object(json);
}

static void write_need_text(const struct terminal *terminal, const struct need *need, int depth) {
    const char *path = need->sighting.library.path, *owner = need->sighting.place.owner;
    bool provided = need->sighting.place.rule == RULE_PROVIDED;
    terminal_printf(terminal, STYLE_PLAIN, "%*s%s => ", 2 * depth, "", need->name);
    terminal_write(terminal, need->found || provided ? STYLE_PLAIN : STYLE_RED,
                   path       ? path
                   : provided ? "left to the target host"
                              : "not found");
    bool inherited = owner && owner != need->by->library.path && need->found &&
                     need->found->stage == need->by->stage;
    terminal_printf(terminal, STYLE_DIM, " (%s%s%s, for %s)\n", rule_of(need),
                    inherited ? " of " : "", inherited ? path_name(owner) : "",
                    path_name(need->by->library.path));
}

struct branch {
    const struct loaded *object;
    size_t next_need;
};

// A library is spelled out under the object that brings it in, and is only named elsewhere.
static void write_tree(const struct terminal *terminal, const struct closure *closure,
                       const struct needs *first_needs) {
    struct arena *arena = closure->search.arena;
    const struct need **bringers = ARENA_NEW(arena, const struct need *, closure->objects.count);
    for (size_t i = 0; i < first_needs->count; i++)
        if (first_needs->items[i]->found)
            bringers[first_needs->items[i]->found->index] = first_needs->items[i];
    struct branch *path = ARENA_NEW(arena, struct branch, closure->objects.count);
    path[0].object = closure->target;
    for (int depth = 1; depth;) {
        struct branch *top = &path[depth - 1];
        if (top->next_need == top->object->needs.count) {
            depth--;
            continue;
        }
        const struct need *need = &top->object->needs.items[top->next_need++];
        if (need->found && bringers[need->found->index] != need) {
            terminal_printf(terminal, STYLE_DIM, "%*s%s (loaded already)\n", 2 * depth, "",
                            need->name);
            continue;
        }
        write_need_text(terminal, need, depth);
        if (need->found)
            path[depth++] = (struct branch){need->found, 0};
    }
}

void render_deps(struct output *output, const struct report *report, const char *path,
                 const struct closure *closure, bool as_tree) {
    struct needs needs = closure ? closure_needs(closure) : (struct needs){0};
    output_begin(output, !report->failures);
    if (output->format == FORMAT_JSON) {
        json_string(&output->json, "path", path);
        json_begin_array(&output->json, "libraries");
    } else if (output->format == FORMAT_TEXT && closure) {
        terminal_printf(&output->terminal, STYLE_BOLD, "%s%s\n", path,
                        needs.count ? "" : " needs no library");
        if (as_tree)
            write_tree(&output->terminal, closure, &needs);
    }
    for (size_t i = 0; i < needs.count; i++) {
        const struct need *need = needs.items[i];
        if (output->format == FORMAT_JSON)
            write_need_json(&output->json, need);
        else if (output->format == FORMAT_LINES)
            LINES_RECORD(output->terminal.out, "library", need->name, need->sighting.library.path,
                         rule_of(need), need->by->library.path);
        else if (!as_tree)
            write_need_text(&output->terminal, need, 1);
    }
    if (output->format == FORMAT_JSON)
        json_end_array(&output->json);
    output_end(output, report);
}
