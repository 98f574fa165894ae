#include "render/findings.h"

#include "names/demangle.h"
#include "render/contrast.h"
#include "render/groups.h"

// Chosen so that a report fits a screen.
enum {
    SHOWN_GROUPS = 6,
    SHOWN_ALONE = 5,
    SHOWN_AMONG_FEW = 3,
    FEW_GROUPS = 3,
    SHOWN_NAMES = 3
};

// How much of a group is shown.
struct detail {
    size_t members, names;
    bool places; // those that were searched
    bool all;
};

static bool has_evidence(const struct group *group) {
    return !group->items[0]->root && group->items[group->count - 1]->root;
}

static void write_severity(const struct terminal *terminal, const struct finding *finding) {
    static const enum style styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_DIM};
    terminal_printf(terminal, styles[finding->severity], "%s: ",
                    finding->ignored ? "ignored"
                    : finding->known ? "known"
                                     : report_severity_name(finding->severity));
}

static void write_heading(const struct terminal *terminal, const struct group *group) {
    const struct finding *first = group->items[0];
    write_severity(terminal, first);
    if (first->file)
        terminal_printf(terminal, STYLE_BOLD, "%s: ", first->file);
    terminal_printf(terminal, STYLE_PLAIN, "%s (%s)", first->code, first->cause);
    if (group->count > 1 && !has_evidence(group))
        terminal_printf(terminal, STYLE_PLAIN, ", %zu times", group->count);
    if (group->other_files.count)
        terminal_printf(terminal, STYLE_BOLD, ", and in %zu more file%s", group->other_files.count,
                        string_plural(group->other_files.count));
    terminal_printf(terminal, STYLE_PLAIN, "\n");
}

static void write_names(struct arena *arena, const struct terminal *terminal, const char *label,
                        const struct strings *names, struct detail detail) {
    size_t shown = names->count < detail.names ? names->count : detail.names;
    for (size_t i = 0; i < shown; i++)
        contrast_write(terminal,
                       (struct labelled){i ? "" : label, demangle(arena, names->items[i])},
                       (struct labelled){0}, detail.all);
    if (shown && shown < names->count)
        terminal_printf(terminal, STYLE_DIM, "  %-9sand %zu more\n", "", names->count - shown);
}

static void write_member(struct arena *arena, const struct terminal *terminal,
                         const struct finding *finding, const struct finding *previous,
                         struct detail detail) {
    if (!finding->wanted) {
        terminal_printf(terminal, STYLE_PLAIN, "  %s\n", finding->message);
        if (finding->severity != SEVERITY_NOTE || detail.all)
            write_names(arena, terminal, "affects", &finding->symbols, detail);
        if (finding->evidence.count > 1)
            write_names(arena, terminal, "affects", &finding->evidence, detail);
        return;
    }
    if (!previous || !string_equal(previous->reason, finding->reason))
        terminal_printf(terminal, STYLE_PLAIN, "  %s\n", finding->reason);
    const char *label = string_equal(finding->code, "unexpected-export") ? "exported" : "wanted";
    contrast_write(terminal, (struct labelled){label, finding->wanted},
                   (struct labelled){"offered", finding->offered}, detail.all);
}

static void write_fix(const struct terminal *terminal, const struct finding *finding,
                      struct detail detail) {
    for (size_t i = 0; detail.places && i < finding->searched.count; i++)
        terminal_printf(terminal, STYLE_DIM, "  %-9s%s\n", i ? "" : "searched",
                        finding->searched.items[i]);
    if (finding->hint) {
        terminal_printf(terminal, STYLE_GREEN, "  %-9s", "fix");
        terminal_printf(terminal, STYLE_PLAIN, "%s\n", finding->hint);
    }
}

// A root cause has its fix right under it, and then its evidence.
static void write_group(struct arena *arena, const struct terminal *terminal,
                        const struct group *group, struct detail detail) {
    size_t roots = has_evidence(group);
    size_t shown = detail.all || group->count <= roots + detail.members + 1
                       ? group->count
                       : roots + detail.members;
    write_heading(terminal, group);
    for (size_t i = 0; i < shown; i++) {
        write_member(arena, terminal, group->items[i], i ? group->items[i - 1] : NULL, detail);
        if (i >= roots)
            continue;
        write_fix(terminal, group->items[0], detail);
        terminal_printf(terminal, STYLE_BOLD, "  %-9s%zu undefined symbol%s\n", "evidence",
                        group->count - 1, string_plural(group->count - 1));
    }
    if (shown < group->count)
        terminal_printf(terminal, STYLE_DIM, "  and %zu more (--all lists them)\n",
                        group->count - shown);
    for (size_t i = 0; i < group->other_files.count && i < detail.names; i++)
        terminal_printf(terminal, STYLE_PLAIN, "  %-9s%s\n", i ? "" : "also in",
                        group->other_files.items[i]);
    if (!roots)
        write_fix(terminal, group->items[0], detail);
}

// What the text has no room for, of one kind.
struct remainder {
    const struct finding *example;
    size_t findings;
};

// Each kind gets a line, so that none is hidden behind the others.
static void write_remainders(struct arena *arena, const struct terminal *terminal,
                             const struct groups *groups, const bool *shown) {
    struct remainder *kinds = ARENA_NEW(arena, struct remainder, groups->count);
    struct map by_kind = {0};
    for (size_t i = 0; i < groups->count; i++) {
        if (shown[i])
            continue;
        struct remainder *kind =
            map_add(arena, &by_kind, groups_kind(arena, groups->items[i]), &kinds[i]);
        kind->example = kind->example ? kind->example : groups->items[i]->items[0];
        kind->findings += groups->items[i]->total;
    }
    for (size_t i = 0; i < groups->count; i++) {
        const struct finding *example = kinds[i].example;
        if (!example)
            continue;
        write_severity(terminal, example);
        terminal_printf(terminal, STYLE_PLAIN, "%zu more of %s (%s), as in %s\n", kinds[i].findings,
                        example->code, example->cause, example->file ? example->file : "this run");
    }
    if (by_kind.count)
        terminal_printf(terminal, STYLE_DIM, "--all lists every finding, with its fix\n");
}

// The first group of each kind goes ahead of the second of any.
static const bool *choose_groups(struct arena *arena, const struct groups *groups, size_t room) {
    bool *shown = ARENA_NEW(arena, bool, groups->count);
    struct map kinds = {0};
    for (size_t i = 0; room && i < groups->count; i++) {
        struct group *group = groups->items[i];
        shown[i] = map_add(arena, &kinds, groups_kind(arena, group), group) == group;
        room -= shown[i];
    }
    for (size_t i = 0; room && i < groups->count; i++) {
        room -= !shown[i];
        shown[i] = true;
    }
    return shown;
}

static struct detail detail_for(size_t groups, bool all) {
    if (all)
        return (struct detail){SIZE_MAX, SIZE_MAX, true, true};
    if (groups > FEW_GROUPS)
        return (struct detail){1, 1, false, false};
    return (struct detail){groups == 1 ? SHOWN_ALONE : SHOWN_AMONG_FEW, SHOWN_NAMES, true, false};
}

void findings_write(const struct output *output, const struct report *report) {
    struct arena arena = {0};
    bool *wanted = ARENA_NEW(&arena, bool, report->findings.count);
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        wanted[i] = output->quiet ? report_fails_on(report, finding)
                                  : output->all || !(finding->ignored || finding->known);
    }
    struct groups groups = groups_of_files(&arena, report, wanted);
    if (!output->all)
        groups = groups_join_files(&arena, &groups);
    const bool *shown = choose_groups(&arena, &groups, output->all ? groups.count : SHOWN_GROUPS);
    for (size_t i = 0; i < groups.count; i++)
        if (shown[i])
            write_group(&arena, &output->terminal, groups.items[i],
                        detail_for(groups.count, output->all));
    write_remainders(&arena, &output->terminal, &groups, shown);
    arena_release(&arena);
}
