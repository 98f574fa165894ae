// The output of `ixbridge-trial clocks`.
#include "schema.h"
#include "show/show.h"

#include <math.h>

enum {
    HISTOGRAM_BINS = 8
};

// One interruption would squeeze all else into the first bin. So the bins end a little past the
// upper quartile, and the last takes whatever lies beyond.
static double bin_width(const struct clock_facts *facts) {
    const struct spread *spread = &facts->spread;
    double end = fmin(spread->most, 3 * spread->upper_quartile - 2 * spread->least);
    return fmax((end - spread->least) / HISTOGRAM_BINS, 1e-9);
}

static int bin_count(const struct clock_facts *facts, int bin) {
    int count = 0;
    for (size_t i = 0; i < CLOCK_SAMPLES; i++) {
        double place = (facts->samples[i] - facts->spread.least) / bin_width(facts);
        count += (int)fmin(place, HISTOGRAM_BINS - 1) == bin;
    }
    return count;
}

static void show_clock(struct arena *arena, const struct clock_facts *facts) {
    printf(": step %s, a reading costs %s, median %s, %.4f of the monotonic clock's\n",
           format_seconds(arena, facts->step), format_seconds(arena, facts->cost),
           format_seconds(arena, facts->spread.median), facts->agreement);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        int count = bin_count(facts, bin);
        printf("  from %9.3f us %2d%s%s\n", (facts->spread.least + bin * bin_width(facts)) * 1e6,
               count, count ? " " : "", format_bar(arena, 1, count));
    }
}

void show_clocks(const struct trial *trial) {
    struct terminal out = terminal_open(stdout);
    const struct clocks *clocks = &trial->clocks;
    printf("One fixed piece of work, timed %d times with each clock.\n\n", CLOCK_SAMPLES);
    for (enum clock_kind kind = 0; kind < CLOCK_KIND_COUNT; kind++) {
        terminal_write(&out, STYLE_BOLD, clock_name(kind));
        if (clocks->facts[kind].absent)
            terminal_printf(&out, STYLE_PLAIN, ": not there: %s\n", clocks->facts[kind].absent);
        else
            show_clock(trial->arena, &clocks->facts[kind]);
        putchar('\n');
    }
    printf("The trial uses %s for host memory", clocks->for_host);
    if (clocks->card)
        printf(", and %s for the card", clocks->for_card);
    puts(".");
}

static void json_clock(struct json *json, const struct clock_facts *facts) {
    json_number(json, "step", facts->step);
    json_number(json, "cost", facts->cost);
    json_number(json, "agreement", facts->agreement);
    json_spread(json, &facts->spread);
    json_begin_array(json, "samples");
    for (size_t i = 0; i < CLOCK_SAMPLES; i++)
        json_number(json, NULL, facts->samples[i]);
    json_end_array(json);
}

void show_clocks_json(const struct trial *trial) {
    const struct clocks *clocks = &trial->clocks;
    struct json json = schema_begin_document();
    json_string(&json, "host_clock", clocks->for_host);
    json_string(&json, "card_clock", clocks->card ? clocks->for_card : NULL);
    json_begin_object(&json, "clocks");
    for (enum clock_kind kind = 0; kind < CLOCK_KIND_COUNT; kind++) {
        json_begin_object(&json, clock_name(kind));
        json_bool(&json, "present", !clocks->facts[kind].absent);
        if (clocks->facts[kind].absent)
            json_string(&json, "reason", clocks->facts[kind].absent);
        else
            json_clock(&json, &clocks->facts[kind]);
        json_end_object(&json);
    }
    json_end_object(&json);
    json_end_object(&json);
}
