// The table that configure prints. A reason that several operators share is printed once.
#include "plan/write/write.h"

#include "common/path.h"

enum {
    NAME_CELL,
    PICK_CELL,
    LOSERS_CELL,
    SYMBOL_CELL
};

struct summary_row {
    const char *cells[SYMBOL_CELL + 1];
};

// The lines are joined as message(STATUS) would start each of them.
static void say(struct text *out, const char *line) {
    text_printf(out, "%s%s", out->length ? "\n-- " : "", without_controls(out->arena, line, ""));
    while (out->length > 0 && out->bytes[out->length - 1] == ' ')
        text_truncate(out, out->length - 1);
}

static void say_each(struct text *out, const struct facts *facts, const char *kind) {
    struct strings lines = lines_values(out->arena, &facts->records, kind);
    for (size_t i = 0; i < lines.count; i++)
        say(out, lines.items[i]);
}

static const char *losers_of(struct arena *arena, const struct plan_rejections *rejected,
                             struct strings *notes) {
    struct text losers = {.arena = arena};
    for (size_t i = 0; i < rejected->count; i++) {
        size_t note = 0;
        strings_add_once(arena, notes, rejected->items[i].reason);
        while (!string_equal(notes->items[note], rejected->items[i].reason))
            note++;
        text_printf(&losers, "%s [%zu] ", rejected->items[i].name, note + 1);
    }
    return text_string(&losers);
}

static bool is_untried(const struct plan_input *input, const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    return !input->single_source && pick && string_equal(pick->provider->memory, "cuda") &&
           !decision->proven;
}

static struct summary_row row_of(struct arena *arena, const struct plan_input *input,
                                 const struct plan_decision *decision, struct strings *notes) {
    const struct table_candidate *pick = plan_pick(decision);
    struct summary_row row = {
        {decision->op->name, "none", losers_of(arena, &decision->rejected, notes), ""}};
    if (!pick)
        return row;
    const char *library = input->answers[pick->index].library;
    row.cells[PICK_CELL] =
        arena_printf(arena, "%s%s", input->single_source ? pick->source : pick->provider->name,
                     is_untried(input, decision) ? "*" : "");
    if (pick->function)
        row.cells[SYMBOL_CELL] =
            arena_printf(arena, "%s (%s)", pick->function, library ? path_name(library) : "");
    return row;
}

static void say_rows(struct text *out, const struct summary_row *rows, size_t count) {
    int widths[] = {[NAME_CELL] = 19, [PICK_CELL] = 10, [LOSERS_CELL] = 20};
    for (size_t i = 0; i < count; i++)
        for (size_t cell = 0; cell < COUNT_OF(widths); cell++)
            if ((int)strlen(rows[i].cells[cell]) > widths[cell])
                widths[cell] = (int)strlen(rows[i].cells[cell]);
    for (size_t i = 0; i < count; i++)
        say(out, arena_printf(out->arena, "  %-*s %-*s %-*s %s", widths[NAME_CELL],
                              rows[i].cells[NAME_CELL], widths[PICK_CELL], rows[i].cells[PICK_CELL],
                              widths[LOSERS_CELL], rows[i].cells[LOSERS_CELL],
                              rows[i].cells[SYMBOL_CELL]));
}

static void say_profile(struct text *out, const struct outcome *outcome) {
    const char *path = lines_value(&outcome->facts->records, "profile");
    if (path)
        say(out, arena_printf(out->arena, "  Profile: %s orders the providers.", path));
    if (outcome->profile_retry)
        say(out,
            arena_printf(out->arena, "  Profile: %s. Run ixbridge-trial.", outcome->profile_retry));
    for (size_t i = 0; i < outcome->plan.decisions.count; i++) {
        const struct strings *findings = &outcome->plan.decisions.items[i].findings;
        for (size_t j = 0; j < findings->count; j++)
            say(out, arena_printf(out->arena, "  Profile: %s", findings->items[j]));
    }
}

void write_summary(struct text *out, const struct outcome *outcome) {
    struct arena *arena = out->arena;
    const struct facts *facts = outcome->facts;
    const struct plan_input *input = &facts->input;
    size_t count = outcome->plan.decisions.count;
    struct summary_row *rows = ARENA_NEW(arena, struct summary_row, count + 1);
    rows[0] = (struct summary_row){{input->single_source ? "feature" : "operator",
                                    input->single_source ? "source" : "provider", "passed over",
                                    "symbol (library)"}};
    struct strings notes = {0};
    bool any_untried = false;
    for (size_t i = 0; i < count; i++) {
        rows[i + 1] = row_of(arena, input, &outcome->plan.decisions.items[i], &notes);
        any_untried |= is_untried(input, &outcome->plan.decisions.items[i]);
    }
    say_each(out, facts, "above");
    say_rows(out, rows, count + 1);
    if (any_untried)
        say(out, arena_printf(arena, "  * %s", facts_text(facts, "untried")));
    for (size_t i = 0; i < notes.count; i++)
        say(out, arena_printf(arena, "  [%zu] %s", i + 1, notes.items[i]));
    say_each(out, facts, "below");
    say_profile(out, outcome);
    say_each(out, facts, "last");
}
