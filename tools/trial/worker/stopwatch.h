// Times an interval with any of the host's clocks.
#ifndef TRIAL_WORKER_STOPWATCH_H
#define TRIAL_WORKER_STOPWATCH_H

#include <stdint.h>

enum clock_kind {
    CLOCK_KIND_MONOTONIC,
    CLOCK_KIND_COUNTER,
    CLOCK_KIND_CYCLES,
    CLOCK_KIND_EVENTS,
    CLOCK_KIND_COUNT,
};

enum {
    MAX_MARKS = 16
};

struct stopwatch {
    enum clock_kind kind;
    double tick; // in seconds
    int perf_descriptor;
    uint64_t ticks[MAX_MARKS];
    void *events[MAX_MARKS];
};

const char *clock_name(enum clock_kind kind);
// The monotonic clock, unless another has that name.
enum clock_kind clock_named(const char *name);
double monotonic_seconds(void);

// Returns NULL, or why the host has no such clock. What it opens stays open.
const char *stopwatch_open(struct stopwatch *watch, enum clock_kind kind);
void stopwatch_mark(struct stopwatch *watch, int mark);
// From mark 0 to this one.
double stopwatch_seconds(const struct stopwatch *watch, int mark);

#endif
