// ixbridge-trial: runs the bridge's candidates, keeps the right ones, and picks the fastest.
#include "core/profile_text.h"
#include "inputs/problem.h"
#include "judge/launch.h"
#include "judge/runs.h"
#include "judge/store.h"
#include "judge/survey.h"
#include "listing/listing.h"
#include "show/show.h"

#include <unistd.h>

struct progress {
    size_t done, total;
};

static size_t count_steps(const struct trial *trial) {
    size_t steps = 0;
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        const struct trial_candidates *candidates = &trial->candidates[op];
        for (size_t i = 0; i < candidates->count; i++)
            steps += candidates->items[i]->chosen != 0;
        steps += chosen_cases(candidates) && !trial->options->no_timing;
    }
    return steps;
}

static bool has_stages(const struct trial_candidates *candidates) {
    for (size_t i = 0; i < candidates->count; i++)
        if (candidate_is_composed(candidates->items[i]))
            return true;
    return false;
}

// Workers run without a profile, so that a candidate found wrong can be tried again. A composed
// operator is the exception: its stages follow this trial's results, as they will in real calls.
static void try_operator(struct trial *trial, enum operator_id op, struct progress *progress) {
    int stages = has_stages(&trial->candidates[op]) ? store_for_stages(trial, op) : -1;
    const char *profile =
        stages >= 0 ? arena_printf(trial->arena, PROFILE_ALONE "/proc/self/fd/%d", stages) : "none";
    for (size_t i = 0; i < trial->candidates[op].count; i++) {
        struct trial_candidate *candidate = trial->candidates[op].items[i];
        if (!candidate->chosen)
            continue;
        show_progress(progress->done++, progress->total,
                      arena_printf(trial->arena, "checking %s", candidate->name));
        run_checks(trial, op, candidate, profile);
    }
    if (!trial->options->no_timing) {
        show_progress(progress->done++, progress->total,
                      arena_printf(trial->arena, "timing %s", operator_name(op)));
        run_timings(trial, op, profile);
    }
    take_faults_of_copies(&trial->candidates[op]);
    show_progress(0, 0, NULL);
    if (stages >= 0)
        close(stages);
}

// A group is shown once all of it has been tried, since each member's order depends on the others.
static void try_group(struct trial *trial, enum operator_id first, struct progress *progress) {
    for (enum operator_id op = first; op < OPERATOR_COUNT; op++)
        if (operators_are_grouped(first, op) && chosen_cases(&trial->candidates[op]))
            try_operator(trial, op, progress);
    for (enum operator_id op = first; op < OPERATOR_COUNT && !trial->options->json; op++)
        if (operators_are_grouped(first, op) && chosen_cases(&trial->candidates[op]))
            show_operator(trial, op);
}

static bool is_first_of_group(enum operator_id op) {
    enum operator_id first = 0;
    while (!operators_are_grouped(first, op))
        first++;
    return first == op;
}

// An operator is tried when the results of its stages are known.
static int round_of(const struct trial *trial, enum operator_id op) {
    return has_stages(&trial->candidates[op]) + operator_trial(op)->has_composed_stage;
}

static void try_operators(struct trial *trial) {
    struct progress progress = {0, count_steps(trial)};
    for (int round = 0; round <= 2; round++)
        for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
            if (is_first_of_group(op) && round_of(trial, op) == round)
                try_group(trial, op, &progress);
}

// A candidate that could not be run is not proven, so a script must not go on as if it were.
static bool has_passed(const struct trial *trial) {
    if (count_serving(trial, VERDICT_WRONG) || count_serving(trial, VERDICT_NOT_RUN))
        return false;
    return !trial->options->strict ||
           (!count_idle(trial, VERDICT_WRONG) && !count_idle(trial, VERDICT_NOT_RUN));
}

static int run_trial(struct trial *trial) {
    const struct options *options = trial->options;
    survey_bridge(trial);
    const char *path = store_locate(trial);
    clocks_measure(trial);
    const char *notice = path ? store_load(trial, path) : NULL;
    struct terminal errors = terminal_open(stderr);
    if (trial->profile_fault)
        terminal_printf(&errors, STYLE_YELLOW, "The bridge says: %s.\n", trial->profile_fault);
    if (notice)
        terminal_printf(&errors, STYLE_YELLOW, "%s\n", notice);
    if (!options->json)
        show_heading(trial);

    try_operators(trial);

    const char *problem = path ? store_save(trial, path) : NULL;
    const char *error =
        problem ? arena_printf(trial->arena, "%s was not written: %s", path, problem) : NULL;
    bool ok = !error && has_passed(trial);
    if (options->json)
        show_json(trial, error ? NULL : path, ok, error);
    else
        show_summary(trial, error ? NULL : path);
    trouble_owes_json(false);
    if (error)
        give_up("%s", error);
    return ok ? 0 : EXIT_WRONG;
}

static int run_clocks(struct trial *trial) {
    clocks_measure(trial);
    if (trial->options->json)
        show_clocks_json(trial);
    else
        show_clocks(trial);
    return 0;
}

static int run_listing(struct trial *trial) {
    survey_bridge(trial);
    struct listings listings = listings_make(trial);
    return show_listings(trial, &listings) ? 0 : EXIT_TROUBLE;
}

int main(int argc, char **argv) {
    if (argc > 1 && string_equal(argv[1], WORKER_FLAG))
        return ixbridge_trial_worker(argc - 2, argv + 2);
    static struct arena arena;
    static struct options options;
    static struct trial trial = {.arena = &arena, .options = &options};
    options = options_parse(&arena, argc, argv);
    launch_prepare(&trial);
    int status = options.listing  ? run_listing(&trial)
                 : options.clocks ? run_clocks(&trial)
                                  : run_trial(&trial);
    trouble_owes_json(false);
    if (fflush(stdout) != 0 || ferror(stdout))
        give_up("the output could not be written");
    return status;
}
