#include "render/findings.h"

#include "names/demangle.h"
#include "render/contrast.h"

// Chosen so that a report fits a screen.
enum {
    SHOWN_GROUPS = 8,
    SHOWN_ALONE = 5,
    SHOWN_AMONG_FEW = 3,
    FEW_GROUPS = 3,
    SHOWN_NAMES = 3
};

struct group {
    LIST_OF(const struct finding *);
};

struct groups {
    LIST_OF(struct group *);
};

static const char *group_key(struct arena *arena, const struct finding *f) {
    bool absent = string_equal(f->cause, "absent") && f->wanted;
    return arena_printf(arena, "%d\n%s\n%s\n%s\n%s\n%s", (int)f->severity, f->code, f->cause,
                        f->file ? f->file : "", f->library && !absent ? f->library : "",
                        absent || f->library ? ""
                        : f->reason          ? f->reason
                        : f->hint            ? f->hint
                                             : "");
}

static struct groups group_findings(struct arena *arena, const struct report *report, bool all) {
    struct groups groups = {0};
    struct map by_key = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++) {
        for (size_t i = 0; i < report->findings.count; i++) {
            const struct finding *finding = &report->findings.items[i];
            if (finding->severity != severity || (finding->ignored && !all))
                continue;
            const char *key = group_key(arena, finding);
            struct group *group = map_get(&by_key, key);
            if (!group) {
                group = map_add(arena, &by_key, key, ARENA_NEW(arena, struct group, 1));
                LIST_PUSH(arena, &groups, group);
            }
            LIST_PUSH(arena, group, finding);
        }
    }
    return groups;
}

static void write_heading(const struct terminal *terminal, const struct group *group) {
    static const enum style styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_DIM};
    const struct finding *first = group->items[0];
    terminal_printf(terminal, styles[first->severity],
                    "%s: ", first->ignored ? "ignored" : report_severity_name(first->severity));
    if (first->file)
        terminal_printf(terminal, STYLE_BOLD, "%s: ", first->file);
    terminal_printf(terminal, STYLE_PLAIN, "%s (%s)", first->code, first->cause);
    if (group->count > 1)
        terminal_printf(terminal, STYLE_PLAIN, ", %zu times", group->count);
    terminal_printf(terminal, STYLE_PLAIN, "\n");
}

static void write_symbols(struct arena *arena, const struct terminal *terminal,
                          const struct finding *finding, bool all) {
    size_t count = finding->symbols.count, shown = all || count < SHOWN_NAMES ? count : SHOWN_NAMES;
    if (finding->severity == SEVERITY_NOTE && !all)
        return;
    for (size_t i = 0; i < shown; i++)
        terminal_printf(terminal, STYLE_DIM, "  %-9s%s\n", i ? "" : "affects",
                        demangle(arena, finding->symbols.items[i]));
    if (shown < count)
        terminal_printf(terminal, STYLE_DIM, "  %-9sand %zu more\n", "", count - shown);
}

static void write_member(struct arena *arena, const struct terminal *terminal,
                         const struct finding *finding, const struct finding *previous, bool all) {
    if (!finding->wanted) {
        terminal_printf(terminal, STYLE_PLAIN, "  %s\n", finding->message);
        write_symbols(arena, terminal, finding, all);
        return;
    }
    if (!previous || !string_equal(previous->reason, finding->reason))
        terminal_printf(terminal, STYLE_PLAIN, "  %s\n", finding->reason);
    const char *label = string_equal(finding->code, "unexpected-export") ? "exported" : "wanted";
    contrast_write(terminal, label, finding->wanted, "offered", finding->offered);
}

static void write_group(struct arena *arena, const struct terminal *terminal,
                        const struct group *group, size_t most, bool all) {
    const struct finding *first = group->items[0];
    size_t shown = all || group->count <= most + 1 ? group->count : most;
    write_heading(terminal, group);
    for (size_t i = 0; i < shown; i++)
        write_member(arena, terminal, group->items[i], i ? group->items[i - 1] : NULL, all);
    if (shown < group->count)
        terminal_printf(terminal, STYLE_DIM, "  and %zu more (--all lists them)\n",
                        group->count - shown);
    for (size_t i = 0; i < first->searched.count; i++)
        terminal_printf(terminal, STYLE_DIM, "  %-9s%s\n", i ? "" : "searched",
                        first->searched.items[i]);
    if (first->hint) {
        terminal_printf(terminal, STYLE_GREEN, "  %-9s", "fix");
        terminal_printf(terminal, STYLE_PLAIN, "%s\n", first->hint);
    }
}

void findings_write(const struct terminal *terminal, const struct report *report, bool all) {
    struct arena arena = {0};
    struct groups groups = group_findings(&arena, report, all);
    size_t most = groups.count == 1            ? SHOWN_ALONE
                  : groups.count <= FEW_GROUPS ? SHOWN_AMONG_FEW
                                               : 1;
    size_t left_out = 0;
    for (size_t i = 0; i < groups.count; i++) {
        if (all || i < SHOWN_GROUPS)
            write_group(&arena, terminal, groups.items[i], most, all);
        else
            left_out += groups.items[i]->count;
    }
    if (left_out)
        terminal_printf(terminal, STYLE_BOLD, "and %zu more finding%s (--all lists them)\n",
                        left_out, string_plural(left_out));
    if (report->ignored && !all)
        terminal_printf(terminal, STYLE_DIM, "%zu finding%s ignored (--all lists them)\n",
                        report->ignored, string_plural(report->ignored));
    arena_release(&arena);
}
