#include "spread.h"
#include "worker/api.h"
#include "worker/attempt.h"
#include "worker/card.h"
#include "worker/jobs.h"
#include "worker/reply.h"

// Slow candidates get fewer rounds, so that they do not hold up the trial.
static const double TIMING_SECONDS = 0.15;
enum {
    LEAST_ROUNDS = 7,
    MAX_STAGES = MAX_MARKS - 2,
};

// One case at one shape, in which the candidates take turns.
struct timing {
    struct bench bench;
    size_t shape;
    struct stopwatch *watch;
    double empty; // what an interval with nothing in it takes
    struct series {
        bool is_running;
        double samples[TIMING_ROUNDS];
    } * series;
    size_t rounds;
};

struct timeline {
    struct stopwatch *watch;
    int32_t device_type;
    int count;
    const char *ops[MAX_STAGES], *candidates[MAX_STAGES];
};

static double net_seconds(const struct timing *timing, int mark) {
    return fmax(stopwatch_seconds(timing->watch, mark) - timing->empty, 1e-9);
}

// The median time of a copy of that many bytes; for 0, of an empty interval.
static double time_copy(const struct timing *timing, void *to, const void *from, size_t bytes) {
    double samples[TIMING_ROUNDS];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        watch_start(timing->watch, timing->bench.device_type);
        if (bytes)
            memory_copy(timing->bench.device_type, to, from, bytes);
        watch_stop(timing->watch, timing->bench.device_type);
        samples[i] = net_seconds(timing, 1);
    }
    return spread_of(samples, COUNT_OF(samples)).median;
}

// A copy of half the call's bytes reads and writes as many as the call does.
static void reply_copy(const struct timing *timing) {
    const struct bench *bench = &timing->bench;
    double traffic = problem_traffic(&bench->problem);
    size_t bytes = (size_t)(traffic / 2) + 1;
    char *memory = memory_acquire(bench->device_type, 2 * bytes);
    double seconds = 0;
    if (memory) {
        memory_copy(bench->device_type, memory, memory + bytes, bytes); // so that it has pages
        seconds = time_copy(timing, memory + bytes, memory, bytes);
    }
    memory_release(bench->device_type, memory);
    reply("copy\t%d\t%zu\t%.0f\t%g\t%g", bench->problem.case_index, timing->shape, traffic, seconds,
          timing->empty);
}

// Round 0 warms up. The outputs of that, and of the first and last timed rounds, are checked.
static void take_turn(struct timing *timing, size_t index, size_t round, bool is_last) {
    struct series *series = &timing->series[index];
    struct outcome outcome = bench_call(&timing->bench, index, timing->watch);
    if (round > 0)
        series->samples[round - 1] = net_seconds(timing, 1);
    if (!outcome.verdict && (round <= 1 || is_last))
        outcome = bench_inspect(&timing->bench);
    series->is_running = !outcome.verdict;
    if (string_equal(outcome.verdict, "wrong")) {
        reply_verdict(index, timing->bench.problem.case_index, 0, outcome);
        worker_exit();
    }
}

static void run_rounds(struct timing *timing) {
    size_t count = timing->bench.job->candidates.count;
    double start = monotonic_seconds();
    bool is_last = false;
    for (size_t round = 0; !is_last; round++) {
        is_last = round == TIMING_ROUNDS ||
                  (round >= LEAST_ROUNDS && monotonic_seconds() - start > TIMING_SECONDS);
        // A turn is affected by the one before it, so the order changes in each round.
        struct arena arena = {0};
        const int64_t *order = random_order(&arena, &timing->bench.problem.random, (int64_t)count);
        for (size_t i = 0; i < count; i++)
            if (timing->series[order[i]].is_running)
                take_turn(timing, (size_t)order[i], round, is_last);
        arena_release(&arena);
        timing->rounds = round;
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

// Times the stages in extra calls, so that marking them does not slow the timed calls.
static void reply_timeline(struct timing *timing, size_t index) {
    struct timeline timeline = {.watch = timing->watch, .device_type = timing->bench.device_type};
    double samples[MAX_STAGES][LEAST_ROUNDS] = {{0}};
    bool ran = true;
    api.watch_stages(mark_stage, &timeline);
    for (size_t round = 0; round < LEAST_ROUNDS && ran; round++) {
        timeline.count = 0;
        ran = !bench_call(&timing->bench, index, timing->watch).verdict;
        for (int stage = 0; stage < timeline.count; stage++)
            samples[stage][round] = net_seconds(timing, 2 + stage);
    }
    api.watch_stages(NULL, NULL);
    for (int stage = 0; ran && stage < timeline.count; stage++)
        reply("stage\t%d\t%zu\t%s\t%s\t%g", timing->bench.problem.case_index, timing->shape,
              timeline.ops[stage], timeline.candidates[stage],
              spread_of(samples[stage], LEAST_ROUNDS).median);
}

static void time_shape(const struct job *job, int case_index, size_t shape,
                       struct stopwatch *watch) {
    struct timing timing = {.shape = shape, .watch = watch};
    struct arena labels = {0};
    struct input input = input_to_time(&labels, job, shape);
    if (!bench_open(&timing.bench, job, case_index, &input).verdict) {
        struct arena *arena = &timing.bench.problem.arena;
        timing.series = ARENA_NEW(arena, struct series, job->candidates.count);
        for (size_t i = 0; i < job->candidates.count; i++)
            timing.series[i].is_running = job->candidates.items[i].cases >> case_index & 1;
        timing.empty = time_copy(&timing, NULL, NULL, 0);
        reply_copy(&timing);
        run_rounds(&timing);
        for (size_t i = 0; i < job->candidates.count; i++) {
            struct spread spread = spread_of(timing.series[i].samples, timing.rounds);
            if (timing.series[i].is_running)
                reply("time\t%d\t%zu\t%zu\t%s", case_index, i, shape, spread_text(arena, &spread));
        }
        for (size_t i = 0; i < job->candidates.count; i++)
            if (timing.series[i].is_running &&
                api_candidate_has(job->op, job->candidates.items[i].name, PROVIDER_composed)) {
                reply_timeline(&timing, i);
                break;
            }
    }
    bench_close(&timing.bench);
    arena_release(&labels);
}

void job_time(const struct job *job) {
    unsigned cases = 0;
    for (size_t i = 0; i < job->candidates.count; i++)
        cases |= job->candidates.items[i].cases;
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
            if (shape_is_tried(job, index, shape))
                time_shape(job, index, shape, &watch);
        reply("timed\t%d", index);
    }
}
