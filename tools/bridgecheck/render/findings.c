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
    // A root cause and its evidence are one group.
    if (f->root || string_equal(f->code, "other-torch"))
        return arena_printf(arena, "%d\n%s\n%s", (int)f->severity, f->root ? f->root : f->code,
                            f->file);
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

static bool has_evidence(const struct group *group) {
    return !group->items[0]->root && group->items[group->count - 1]->root;
}

static void write_heading(const struct terminal *terminal, const struct group *group) {
    static const enum style styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_DIM};
    const struct finding *first = group->items[0];
    terminal_printf(terminal, styles[first->severity],
                    "%s: ", first->ignored ? "ignored" : report_severity_name(first->severity));
    if (first->file)
        terminal_printf(terminal, STYLE_BOLD, "%s: ", first->file);
    terminal_printf(terminal, STYLE_PLAIN, "%s (%s)", first->code, first->cause);
    if (group->count > 1 && !has_evidence(group))
        terminal_printf(terminal, STYLE_PLAIN, ", %zu times", group->count);
    terminal_printf(terminal, STYLE_PLAIN, "\n");
}

static void write_names(struct arena *arena, const struct terminal *terminal, const char *label,
                        const struct strings *names, bool all) {
    size_t shown = all || names->count < SHOWN_NAMES ? names->count : SHOWN_NAMES;
    for (size_t i = 0; i < shown; i++)
        contrast_write(terminal,
                       (struct labelled){i ? "" : label, demangle(arena, names->items[i])},
                       (struct labelled){0}, all);
    if (shown < names->count)
        terminal_printf(terminal, STYLE_DIM, "  %-9sand %zu more\n", "", names->count - shown);
}

static void write_member(struct arena *arena, const struct terminal *terminal,
                         const struct finding *finding, const struct finding *previous, bool all) {
    if (!finding->wanted) {
        terminal_printf(terminal, STYLE_PLAIN, "  %s\n", finding->message);
        if (finding->severity != SEVERITY_NOTE || all)
            write_names(arena, terminal, "affects", &finding->symbols, all);
        if (finding->evidence.count > 1)
            write_names(arena, terminal, "affects", &finding->evidence, all);
        return;
    }
    if (!previous || !string_equal(previous->reason, finding->reason))
        terminal_printf(terminal, STYLE_PLAIN, "  %s\n", finding->reason);
    const char *label = string_equal(finding->code, "unexpected-export") ? "exported" : "wanted";
    contrast_write(terminal, (struct labelled){label, finding->wanted},
                   (struct labelled){"offered", finding->offered}, all);
}

static void write_fix(const struct terminal *terminal, const struct finding *finding) {
    for (size_t i = 0; i < finding->searched.count; i++)
        terminal_printf(terminal, STYLE_DIM, "  %-9s%s\n", i ? "" : "searched",
                        finding->searched.items[i]);
    if (finding->hint) {
        terminal_printf(terminal, STYLE_GREEN, "  %-9s", "fix");
        terminal_printf(terminal, STYLE_PLAIN, "%s\n", finding->hint);
    }
}

// A root cause has its fix right under it, and then its evidence.
static void write_group(struct arena *arena, const struct terminal *terminal,
                        const struct group *group, size_t most, bool all) {
    size_t roots = has_evidence(group);
    size_t shown = all || group->count <= roots + most + 1 ? group->count : roots + most;
    write_heading(terminal, group);
    for (size_t i = 0; i < shown; i++) {
        write_member(arena, terminal, group->items[i], i ? group->items[i - 1] : NULL, all);
        if (i >= roots)
            continue;
        write_fix(terminal, group->items[0]);
        terminal_printf(terminal, STYLE_BOLD, "  %-9s%zu undefined symbol%s\n", "evidence",
                        group->count - 1, string_plural(group->count - 1));
    }
    if (shown < group->count)
        terminal_printf(terminal, STYLE_DIM, "  and %zu more (--all lists them)\n",
                        group->count - shown);
    if (!roots)
        write_fix(terminal, group->items[0]);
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
