#include "judge/clocks.h"

#include "judge/launch.h"

#include <math.h>
#include <stdlib.h>

// A clock is trusted if its median is within this fraction of the monotonic clock's.
static const double CLOCK_AGREEMENT = 0.1;

static void take_clock(struct clock_facts *facts, const struct record *record) {
    facts->absent = NULL;
    facts->step = strtod(record->field[2], NULL);
    facts->cost = strtod(record->field[3], NULL);
    const char *next = record->field[4];
    for (size_t i = 0; i < CLOCK_SAMPLES; i++) {
        char *end = NULL;
        facts->samples[i] = strtod(next, &end);
        next = end;
        if (!isfinite(facts->samples[i]))
            facts->absent = "it could not be read";
    }
    facts->spread = spread_of(facts->samples, CLOCK_SAMPLES);
}

static bool is_trusted(const struct clock_facts *facts) {
    return !facts->absent && fabs(facts->agreement - 1) <= CLOCK_AGREEMENT;
}

// perf's cycles are never chosen: they count one thread, and only while it runs. Events are the
// best for a card, since they leave out the wait for its answer.
static void choose_clocks(struct clocks *clocks) {
    const struct clock_facts *monotonic = &clocks->facts[CLOCK_KIND_MONOTONIC];
    const struct clock_facts *counter = &clocks->facts[CLOCK_KIND_COUNTER];
    bool is_finer = fmax(counter->step, counter->cost) < fmax(monotonic->step, monotonic->cost);
    clocks->for_host =
        clock_name(is_trusted(counter) && is_finer ? CLOCK_KIND_COUNTER : CLOCK_KIND_MONOTONIC);
    clocks->for_card = is_trusted(&clocks->facts[CLOCK_KIND_EVENTS]) ? clock_name(CLOCK_KIND_EVENTS)
                                                                     : clocks->for_host;
}

static struct answer ask_clocks(struct trial *trial) {
    struct job job = launch_job(trial, "clocks", 0);
    struct answer answer = launch(trial, &job, "none");
    if (answer.finished) {
        trial->clocks.no_card =
            answer.fatal ? arena_printf(trial->arena, "the bridge does not load: %s", answer.fatal)
                         : NULL;
        return answer;
    }
    // The driver may crash or hang on a faulty card. The host's clocks need no bridge.
    trial->clocks.no_card = answer_failure(trial->arena, &answer);
    job.library = "/dev/null";
    answer = launch(trial, &job, "none");
    if (!answer.finished)
        give_up("the clocks cannot be tried: %s", trial->clocks.no_card);
    return answer;
}

void clocks_measure(struct trial *trial) {
    struct clocks *clocks = &trial->clocks;
    struct answer answer = ask_clocks(trial);
    for (size_t i = 0; i < answer.records.count; i++) {
        const struct record *record = &answer.records.items[i];
        struct clock_facts *facts = &clocks->facts[clock_named(record->field[1])];
        if (record_is(record, "clock"))
            take_clock(facts, record);
        else if (record_is(record, "no-clock"))
            facts->absent = record->field[2];
        else if (record_is(record, "card"))
            clocks->card = record->field[2];
        else if (record_is(record, "no-card") && !clocks->no_card)
            clocks->no_card = record->field[1];
        clocks->has_non_blocking_stream |= record_is(record, "card") && *record->field[1] == '1';
    }
    if (clocks->no_card)
        clocks->facts[CLOCK_KIND_EVENTS].absent = clocks->no_card;
    for (enum clock_kind kind = 0; kind < CLOCK_KIND_COUNT; kind++)
        clocks->facts[kind].agreement =
            clocks->facts[kind].spread.median / clocks->facts[CLOCK_KIND_MONOTONIC].spread.median;
    choose_clocks(clocks);
}
