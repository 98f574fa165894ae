// What the host's clocks are like, and which of them the trial uses.
#ifndef TRIAL_JUDGE_CLOCKS_H
#define TRIAL_JUDGE_CLOCKS_H

#include "spread.h"
#include "worker/stopwatch.h"

enum {
    CLOCK_SAMPLES = 48
};

// In seconds.
struct clock_facts {
    const char *absent; // why, or NULL
    double step, cost;
    double samples[CLOCK_SAMPLES]; // of one fixed piece of work, sorted
    struct spread spread;
    double agreement; // its median over the monotonic clock's
};

struct clocks {
    struct clock_facts facts[CLOCK_KIND_COUNT];
    const char *card, *no_card; // its description; or why there is none
    bool has_non_blocking_stream;
    const char *for_host, *for_card;
};

struct trial;
// Fills trial->clocks. Gives up if not even the monotonic clock can be tried.
void clocks_measure(struct trial *trial);

#endif
