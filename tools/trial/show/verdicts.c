// The text report. times.c prints its tables of times.
#include "inputs/compare.h"
#include "judge/order.h"
#include "show/show.h"

void show_heading(const struct trial *trial) {
    struct terminal out = terminal_open(stdout);
    const struct clocks *clocks = &trial->clocks;
    const struct shapes *shapes = &trial->shapes;
    terminal_printf(&out, STYLE_PLAIN, "bridge     %s\n", trial->library);
    if (trial->profile_source)
        terminal_printf(&out, STYLE_PLAIN, "in force   the profile %s\n", trial->profile_source);
    terminal_printf(&out, STYLE_PLAIN, "card       %s%s\n", clocks->card ? "capability " : "none: ",
                    clocks->card ? clocks->card : clocks->no_card);
    printf("clock      %s", clocks->for_host);
    if (clocks->card)
        printf(" for host memory, %s for the card", clocks->for_card);
    printf("\ntolerance  fp32 %.2g, fp16 %.2g, bf16 %.2g, of |value| + the output's rms\n",
           type_tolerance(ELEMENT_F32), type_tolerance(ELEMENT_F16), type_tolerance(ELEMENT_BF16));
    for (size_t i = 0; i < shapes->count; i++)
        printf("shape %zu    %s\n", i + 1, shape_text(trial->arena, &shapes->items[i]));
    if (shapes->with_edges)
        puts("edges      long contexts, head size 256, 256 experts and wide products, untimed");
    if (clocks->card && !clocks->has_non_blocking_stream)
        terminal_printf(&out, STYLE_YELLOW,
                        "stream     this runtime has no non-blocking stream, so a kernel on the "
                        "default stream is not noticed\n");
}

static void show_verdict(const struct terminal *out, const struct trial_candidates *candidates,
                         const struct trial_candidate *candidate, int case_index) {
    static const char *const words[] = {"", "not run", "declined", "right", "WRONG"};
    static const enum style styles[] = {STYLE_PLAIN, STYLE_YELLOW, STYLE_DIM, STYLE_GREEN,
                                        STYLE_RED};
    enum verdict verdict = has_case(candidate->chosen, case_index)
                               ? shown_result(candidate, case_index)->verdict
                               : VERDICT_UNTRIED;
    if (verdict == VERDICT_WRONG && !has_case(candidate->serving, case_index) &&
        right_reading(candidates, candidate, case_index))
        terminal_printf(out, STYLE_DIM, " %13s", "ruled out");
    else
        terminal_printf(out, styles[verdict], " %13s", words[verdict]);
}

static void show_grid(const struct trial *trial, const struct trial_candidates *candidates,
                      unsigned cases, int name_width) {
    struct terminal out = terminal_open(stdout);
    printf("  %-*s", name_width, "");
    for (int index = 0; index < CASE_COUNT; index++)
        if (has_case(cases, index))
            printf(" %13s", case_name(index));
    putchar('\n');
    for (size_t i = 0; i < candidates->count; i++) {
        const struct trial_candidate *candidate = candidates->items[i];
        if (!(candidate->chosen & cases))
            continue;
        terminal_printf(&out, STYLE_PLAIN, "  %-*s", name_width,
                        candidate_label(trial->arena, candidate));
        for (int index = 0; index < CASE_COUNT; index++)
            if (has_case(cases, index))
                show_verdict(&out, candidates, candidate, index);
        putchar('\n');
    }
}

static void show_how_to_clear(const struct trial *trial, const struct profile_result *earlier) {
    struct terminal out = terminal_open(stdout);
    if (earlier->inputs && !strings_contain(&trial->input_keys, earlier->input_key))
        terminal_printf(&out, STYLE_PLAIN,
                        "    Only a trial with the same inputs clears that: %s\n",
                        earlier->inputs->text);
}

// Prints each cause of failure once, with the first case that has it.
static void show_details(const struct trial *trial, const struct trial_candidates *candidates,
                         const struct trial_candidate *candidate) {
    struct terminal out = terminal_open(stdout);
    struct strings seen = {0};
    for (int index = 0; index < CASE_COUNT; index++) {
        const struct profile_result *result = shown_result(candidate, index);
        const struct trial_candidate *other = right_reading(candidates, candidate, index);
        const char *detail = result->detail;
        if (result->verdict == VERDICT_RIGHT)
            detail =
                other ? arena_printf(trial->arena, "%s is right too: the order shows which serves",
                                     other->name)
                      : NULL;
        if (!has_case(candidate->chosen, index) || !detail ||
            (result->verdict == VERDICT_DECLINED && !trial->options->verbose))
            continue;
        const char *kind = arena_copy(trial->arena, detail, strcspn(detail, ":"));
        if (strings_contain(&seen, kind) && !trial->options->verbose)
            continue;
        bool is_earlier = result != &candidate->fresh[index];
        terminal_printf(&out, STYLE_PLAIN, "  * %s, %s%s: %s\n", candidate->name, case_name(index),
                        is_earlier ? ", in an earlier trial" : "", detail);
        if (is_earlier)
            show_how_to_clear(trial, result);
        strings_add(trial->arena, &seen, kind);
    }
}

// A fault that comes and goes, as a race does, must not vanish without a word.
static void show_cleared_faults(const struct trial_candidate *candidate) {
    struct terminal out = terminal_open(stdout);
    for (int index = 0; index < CASE_COUNT; index++)
        if (candidate->earlier[index].verdict == VERDICT_WRONG &&
            candidate_result(candidate, index)->verdict == VERDICT_RIGHT)
            terminal_printf(&out, STYLE_YELLOW,
                            "  * %s, %s: right now, which clears an earlier trial's fault (%s)\n",
                            candidate->name, case_name(index), candidate->earlier[index].detail);
}

// Prints each refused range once, with the first case that has it.
static void show_refusals(struct arena *arena, const struct trial_candidate *candidate) {
    struct terminal out = terminal_open(stdout);
    struct strings seen = {0};
    for (int index = 0; index < CASE_COUNT; index++) {
        struct size_refusals refusals = candidate_refusals(arena, candidate, index);
        for (size_t i = 0; has_case(candidate->chosen, index) && i < refusals.count; i++) {
            const char *range = refusal_range(arena, &refusals.items[i]);
            if (!strings_contain(&seen, range))
                terminal_printf(&out, STYLE_YELLOW,
                                "  * %s, %s: refuses %s, so the profile sends those calls to the "
                                "next candidate (%s)\n",
                                candidate->name, case_name(index), range,
                                refusals.items[i].message);
            strings_add(arena, &seen, range);
        }
    }
}

static const char *class_order_text(const struct trial *trial, enum operator_id op, int case_index,
                                    enum size_class size_class) {
    struct order order = order_of(trial, op, case_index, size_class);
    if (!order.is_settled)
        return "the default, since nothing ran";
    struct strings names = {0};
    for (size_t i = 0; i < order.count; i++) {
        bool is_right = order.items[i]->verdict == VERDICT_RIGHT;
        strings_add(
            trial->arena, &names,
            arena_printf(trial->arena, "%s%s", order.items[i]->name, is_right ? "" : " (untried)"));
    }
    return order.count ? strings_join(trial->arena, &names, " > ") : "NO RIGHT CANDIDATE IS LEFT";
}

static const char *order_text(const struct trial *trial, enum operator_id op, int case_index) {
    const char *decode = class_order_text(trial, op, case_index, SIZE_DECODE);
    const char *prefill = class_order_text(trial, op, case_index, SIZE_PREFILL);
    return string_equal(decode, prefill)
               ? decode
               : arena_printf(trial->arena, "%s in decode; %s in prefill", decode, prefill);
}

// Neighbouring cases with the same order share a line.
static void show_orders(const struct trial *trial, enum operator_id op, unsigned cases) {
    struct terminal out = terminal_open(stdout);
    struct strings names = {0};
    const char *pending = NULL;
    for (int index = 0; index <= CASE_COUNT; index++) {
        if (index < CASE_COUNT && !has_case(cases, index))
            continue;
        const char *order = index < CASE_COUNT ? order_text(trial, op, index) : NULL;
        if (pending && !string_equal(order, pending)) {
            terminal_printf(&out, STYLE_BOLD, "  order for %s: %s\n",
                            strings_join(trial->arena, &names, " "), pending);
            names.count = 0;
        }
        pending = order;
        if (order)
            strings_add(trial->arena, &names, case_name(index));
    }
}

void show_operator(const struct trial *trial, enum operator_id op) {
    struct terminal out = terminal_open(stdout);
    const struct trial_candidates *candidates = &trial->candidates[op];
    unsigned cases = chosen_cases(candidates);
    int name_width = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        int length = (int)strlen(candidate_label(trial->arena, candidates->items[i]));
        name_width = candidates->items[i]->chosen && length > name_width ? length : name_width;
    }
    putchar('\n');
    terminal_printf(&out, STYLE_BOLD, "%s\n", operator_name(op));
    for (int first = 0; first < CASE_COUNT; first += FLOAT_TYPE_COUNT) {
        unsigned types = cases & ((1U << FLOAT_TYPE_COUNT) - 1) << first;
        if (types)
            show_grid(trial, candidates, types, name_width);
    }
    for (size_t i = 0; i < candidates->count; i++) {
        show_details(trial, candidates, candidates->items[i]);
        show_cleared_faults(candidates->items[i]);
        show_refusals(trial->arena, candidates->items[i]);
    }
    bool shows_all = trial->options->verbose || trial->options->types.count ||
                     operator_has(op, OPERATOR_untyped);
    for (int index = 0; index < CASE_COUNT; index++)
        if (shows_all || case_type(index) == ELEMENT_F16)
            show_times(trial, op, index, name_width);
    show_orders(trial, op, cases);
}

void show_summary(const struct trial *trial, const char *saved) {
    struct terminal out = terminal_open(stdout);
    size_t wrong = count_serving(trial, VERDICT_WRONG);
    size_t not_run = count_serving(trial, VERDICT_NOT_RUN);
    putchar('\n');
    if (wrong)
        terminal_printf(&out, STYLE_RED, "WRONG: %zu candidate%s that calls can reach.\n", wrong,
                        string_plural(wrong));
    if (not_run)
        terminal_printf(&out, STYLE_YELLOW,
                        "Not run, and so not proven: %zu candidate%s that calls can reach.\n",
                        not_run, string_plural(not_run));
    if (!wrong && !not_run)
        terminal_printf(&out, STYLE_GREEN, "Of those tried, none that calls can reach is wrong.\n");
    for (size_t i = 0; i < trial->options->not_covered.count; i++)
        terminal_printf(&out, STYLE_YELLOW, "Not covered in this model: %s\n",
                        trial->options->not_covered.items[i]);
    size_t idle = count_idle(trial, VERDICT_WRONG) + count_idle(trial, VERDICT_NOT_RUN);
    if (idle && trial->options->strict)
        terminal_printf(&out, STYLE_YELLOW,
                        "--strict also fails for %zu wrong or unproven candidate%s that no call "
                        "reaches.\n",
                        idle, string_plural(idle));
    if (!saved)
        return;
    terminal_printf(&out, STYLE_PLAIN, "The profile: %s\n", saved);
    if (trial->options->install)
        puts("Programs that load the bridge from now on go by it.");
    else
        puts("To go by it, configure with -DIXBRIDGE_PROFILE=<that file>, or name it in the\n"
             "environment variable IXBRIDGE_PROFILE.");
}
