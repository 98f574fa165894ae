#include "worker/stopwatch.h"

#include "worker/card.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const double CALIBRATION_SECONDS = 0.002;
enum {
    CALIBRATIONS = 5
};

const char *clock_name(enum clock_kind kind) {
    static const char *const names[] = {"monotonic", "cpu-counter", "perf-cycles", "device-events"};
    return names[kind];
}

enum clock_kind clock_named(const char *name) {
    for (enum clock_kind kind = 0; kind < CLOCK_KIND_COUNT; kind++)
        if (strcmp(name, clock_name(kind)) == 0)
            return kind;
    return CLOCK_KIND_MONOTONIC;
}

static uint64_t read_monotonic(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

double monotonic_seconds(void) {
    return (double)read_monotonic() / 1e9;
}

// The CPU's own counter, or 0 if it has none. The fences keep other work from crossing the read.
static uint64_t read_counter(void) {
    uint64_t ticks = 0;
#if defined(__x86_64__)
    uint32_t low = 0;
    uint32_t high = 0;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    ticks = (uint64_t)high << 32 | low;
#elif defined(__aarch64__)
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
#endif
    return ticks;
}

static uint64_t read_cycles(int descriptor) {
    uint64_t cycles = 0;
    return read(descriptor, &cycles, sizeof cycles) == sizeof cycles ? cycles : 0;
}

static const char *open_cycles(struct stopwatch *watch) {
    struct perf_event_attr wanted = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof wanted,
                                     .config = PERF_COUNT_HW_CPU_CYCLES,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    watch->perf_descriptor =
        (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (watch->perf_descriptor >= 0)
        return NULL;
    if (errno == EACCES || errno == EPERM)
        return "perf_event_open is not permitted, by kernel.perf_event_paranoid or the container";
    return "this kernel or virtual machine offers no cycle counter";
}

// Measures a tick against the monotonic clock. The shortest result counts, since an interruption
// can only make a tick look longer.
static const char *calibrate(struct stopwatch *watch) {
    watch->tick = 0;
    for (int i = 0; i < CALIBRATIONS; i++) {
        double start = monotonic_seconds();
        stopwatch_mark(watch, 0);
        while (monotonic_seconds() - start < CALIBRATION_SECONDS)
            continue;
        stopwatch_mark(watch, 1);
        double elapsed = monotonic_seconds() - start;
        if (watch->ticks[1] <= watch->ticks[0])
            return "it does not advance on this host";
        double tick = elapsed / (double)(watch->ticks[1] - watch->ticks[0]);
        watch->tick = i == 0 || tick < watch->tick ? tick : watch->tick;
    }
    return NULL;
}

const char *stopwatch_open(struct stopwatch *watch, enum clock_kind kind) {
    *watch = (struct stopwatch){.kind = kind, .tick = 1e-9};
    const char *problem = kind == CLOCK_KIND_CYCLES ? open_cycles(watch) : NULL;
    for (int i = 0; kind == CLOCK_KIND_EVENTS && i < MAX_MARKS && !problem; i++)
        problem = event_create(&watch->events[i]);
    bool counts_ticks = kind == CLOCK_KIND_COUNTER || kind == CLOCK_KIND_CYCLES;
    return counts_ticks && !problem ? calibrate(watch) : problem;
}

void stopwatch_mark(struct stopwatch *watch, int mark) {
    if (watch->kind == CLOCK_KIND_EVENTS)
        event_record(watch->events[mark]);
    else if (watch->kind == CLOCK_KIND_COUNTER)
        watch->ticks[mark] = read_counter();
    else if (watch->kind == CLOCK_KIND_CYCLES)
        watch->ticks[mark] = read_cycles(watch->perf_descriptor);
    else
        watch->ticks[mark] = read_monotonic();
}

double stopwatch_seconds(const struct stopwatch *watch, int mark) {
    if (watch->kind == CLOCK_KIND_EVENTS)
        return event_seconds(watch->events[0], watch->events[mark]);
    return (double)(int64_t)(watch->ticks[mark] - watch->ticks[0]) * watch->tick;
}
