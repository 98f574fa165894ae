#include "spread.h"
#include "worker/api.h"
#include "worker/attempt.h"
#include "worker/card.h"
#include "worker/jobs.h"
#include "worker/reply.h"

// Slow candidates get fewer rounds, so that they do not hold up the trial.
static const double HEAT_SECONDS = 0.15;
enum {
    LEAST_ROUNDS = 7,
    MAX_STAGES = MAX_MARKS - 2,
};

// One case at one shape, in which the contestants take turns.
struct heat {
    struct bench bench;
    struct stopwatch *watch;
    double empty; // what an interval with nothing in it takes
    struct runner {
        bool is_running;
        double samples[TIMING_ROUNDS];
    } * runners;
    size_t rounds;
};

struct timeline {
    struct stopwatch *watch;
    int32_t device_type;
    int count;
    const char *ops[MAX_STAGES], *candidates[MAX_STAGES];
};

static double net_seconds(const struct heat *heat, int mark) {
    return fmax(stopwatch_seconds(heat->watch, mark) - heat->empty, 1e-9);
}

// The median time of a copy of that many bytes; for 0, of an empty interval.
static double time_copy(const struct heat *heat, void *to, const void *from, size_t bytes) {
    double samples[TIMING_ROUNDS];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        watch_start(heat->watch, heat->bench.device_type);
        if (bytes)
            memory_copy(heat->bench.device_type, to, from, bytes);
        watch_stop(heat->watch, heat->bench.device_type);
        samples[i] = net_seconds(heat, 1);
    }
    return spread_of(samples, COUNT_OF(samples)).median;
}

// A copy of half the call's bytes reads and writes as many as the call does.
static void reply_copy(const struct heat *heat) {
    const struct bench *bench = &heat->bench;
    double traffic = problem_traffic(&bench->problem);
    size_t bytes = (size_t)(traffic / 2) + 1;
    char *memory = memory_acquire(bench->device_type, 2 * bytes);
    double seconds = 0;
    if (memory) {
        memory_copy(bench->device_type, memory, memory + bytes, bytes); // so that it has pages
        seconds = time_copy(heat, memory + bytes, memory, bytes);
    }
    memory_release(bench->device_type, memory);
    reply("copy\t%d\t%zu\t%.0f\t%g\t%g", bench->problem.case_index, bench->shape, traffic, seconds,
          heat->empty);
}

// Round 0 warms up. The outputs of that, and of the first and last timed rounds, are checked.
static void take_turn(struct heat *heat, size_t index, size_t round, bool is_last) {
    struct runner *runner = &heat->runners[index];
    struct outcome outcome = bench_call(&heat->bench, index, heat->watch);
    if (round > 0)
        runner->samples[round - 1] = net_seconds(heat, 1);
    if (!outcome.verdict && (round <= 1 || is_last))
        outcome = bench_inspect(&heat->bench);
    runner->is_running = !outcome.verdict;
    if (string_equal(outcome.verdict, "wrong")) {
        reply_verdict(index, heat->bench.problem.case_index, 0, outcome);
        worker_exit();
    }
}

static void run_rounds(struct heat *heat) {
    size_t count = heat->bench.job->contestants.count;
    double start = monotonic_seconds();
    bool is_last = false;
    for (size_t round = 0; !is_last; round++) {
        is_last = round == TIMING_ROUNDS ||
                  (round >= LEAST_ROUNDS && monotonic_seconds() - start > HEAT_SECONDS);
        // A turn is affected by the one before it, so the order changes in each round.
        struct arena arena = {0};
        const int64_t *order = random_order(&arena, &heat->bench.problem.random, (int64_t)count);
        for (size_t i = 0; i < count; i++)
            if (heat->runners[order[i]].is_running)
                take_turn(heat, (size_t)order[i], round, is_last);
        arena_release(&arena);
        heat->rounds = round;
    }
}

static void mark_stage(void *context, const char *op) {
    struct timeline *timeline = context;
    if (timeline->count == MAX_STAGES)
        return;
    if (timeline->watch->kind != CLOCK_KIND_EVENTS)
        memory_drain(timeline->device_type);
    stopwatch_mark(timeline->watch, 2 + timeline->count);
    timeline->ops[timeline->count] = op;
    timeline->candidates[timeline->count++] = api.last_candidate();
}

// In runs of their own, so that the marks cost the timed runs nothing.
static void reply_timeline(struct heat *heat) {
    struct timeline timeline = {.watch = heat->watch, .device_type = heat->bench.device_type};
    double samples[MAX_STAGES][LEAST_ROUNDS] = {{0}};
    bool ran = true;
    api.watch_stages(mark_stage, &timeline);
    for (size_t round = 0; round < LEAST_ROUNDS && ran; round++) {
        timeline.count = 0;
        ran = !bench_call(&heat->bench, 0, heat->watch).verdict;
        for (int stage = 0; stage < timeline.count; stage++)
            samples[stage][round] = net_seconds(heat, 2 + stage);
    }
    api.watch_stages(NULL, NULL);
    for (int stage = 0; ran && stage < timeline.count; stage++)
        reply("stage\t%d\t%zu\t%s\t%s\t%g", heat->bench.problem.case_index, heat->bench.shape,
              timeline.ops[stage], timeline.candidates[stage],
              spread_of(samples[stage], LEAST_ROUNDS).median);
}

static void time_heat(const struct job *job, int case_index, size_t shape,
                      struct stopwatch *watch) {
    struct heat heat = {.watch = watch};
    if (!bench_open(&heat.bench, job, case_index, shape, 0).verdict) {
        struct arena *arena = &heat.bench.problem.arena;
        heat.runners = ARENA_NEW(arena, struct runner, job->contestants.count);
        for (size_t i = 0; i < job->contestants.count; i++)
            heat.runners[i].is_running = job->contestants.items[i].cases >> case_index & 1;
        heat.empty = time_copy(&heat, NULL, NULL, 0);
        reply_copy(&heat);
        run_rounds(&heat);
        for (size_t i = 0; i < job->contestants.count; i++) {
            struct spread spread = spread_of(heat.runners[i].samples, heat.rounds);
            if (heat.runners[i].is_running)
                reply("time\t%d\t%zu\t%zu\t%s", case_index, i, shape, spread_text(arena, &spread));
        }
        if (job->op == OP_fused_moe_forward && heat.runners[0].is_running)
            reply_timeline(&heat);
    }
    bench_close(&heat.bench);
}

void job_time(const struct job *job) {
    unsigned cases = 0;
    for (size_t i = 0; i < job->contestants.count; i++)
        cases |= job->contestants.items[i].cases;
    struct stopwatch watch;
    int32_t watched = 0;
    for (int index = 0; index < CASE_COUNT; index++) {
        if (!(cases >> index & 1))
            continue;
        if (watched != case_device(index)) {
            watched = case_device(index);
            const char *name = watched == IXB_DEVICE_CPU ? job->host_clock : job->card_clock;
            if (stopwatch_open(&watch, clock_named(name)))
                stopwatch_open(&watch, CLOCK_KIND_MONOTONIC);
        }
        for (size_t shape = 0; shape < job->shapes.count; shape++)
            time_heat(job, index, shape, &watch);
        reply("timed\t%d", index);
    }
}
