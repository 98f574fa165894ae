#include "judge/clocks.h"
#include "spread.h"
#include "worker/card.h"
#include "worker/jobs.h"
#include "worker/reply.h"

enum {
    WORK_STEPS = 100000,
    READINGS = 256,
};

// A chain in which each step waits for the last, so that its time does not depend on memory.
static void fixed_work(void) {
    uint64_t value = 1;
    for (int i = 0; i < WORK_STEPS; i++) {
        value = value * 6364136223846793005 + 1;
        __asm__ volatile("" : "+r"(value));
    }
}

// The clock's resolution: the least difference between two readings that is not 0. Until one is
// seen, the work between the readings grows.
static double measure_step(struct stopwatch *watch) {
    double step = 0;
    for (int i = 0; i < READINGS; i++) {
        stopwatch_mark(watch, 0);
        for (int work = READINGS / 2; step == 0 && work < i; work++)
            fixed_work();
        stopwatch_mark(watch, 1);
        double seconds = stopwatch_seconds(watch, 1);
        step = seconds > 0 && (step == 0 || seconds < step) ? seconds : step;
    }
    return step;
}

static double measure_cost(struct stopwatch *watch) {
    double batches[READINGS / MAX_MARKS];
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        double start = monotonic_seconds();
        for (int mark = 0; mark < MAX_MARKS; mark++)
            stopwatch_mark(watch, mark);
        batches[i] = (monotonic_seconds() - start) / MAX_MARKS;
    }
    return spread_of(batches, COUNT_OF(batches)).median;
}

void job_clocks(void) {
    struct arena arena = {0};
    if (card_open())
        reply("no-card\t%s", card_open());
    else
        reply("card\t%d\t%s", card_stream_is_non_blocking(), card_describe());

    struct stopwatch watches[CLOCK_KIND_COUNT];
    const char *absent[CLOCK_KIND_COUNT];
    struct text samples[CLOCK_KIND_COUNT];
    for (enum clock_kind kind = 0; kind < CLOCK_KIND_COUNT; kind++) {
        absent[kind] = stopwatch_open(&watches[kind], kind);
        samples[kind] = (struct text){.arena = &arena};
    }
    // The clocks take turns, so that a change in the CPU's speed affects them all alike.
    for (int turn = 0; turn < CLOCK_SAMPLES * CLOCK_KIND_COUNT; turn++) {
        int kind = turn % CLOCK_KIND_COUNT;
        if (absent[kind])
            continue;
        stopwatch_mark(&watches[kind], 0);
        fixed_work();
        stopwatch_mark(&watches[kind], 1);
        text_printf(&samples[kind], "%.9g ", stopwatch_seconds(&watches[kind], 1));
    }
    for (enum clock_kind kind = 0; kind < CLOCK_KIND_COUNT; kind++)
        if (absent[kind])
            reply("no-clock\t%s\t%s", clock_name(kind), absent[kind]);
        else
            reply("clock\t%s\t%g\t%g\t%s", clock_name(kind), measure_step(&watches[kind]),
                  measure_cost(&watches[kind]), text_string(&samples[kind]));
    arena_release(&arena);
}
