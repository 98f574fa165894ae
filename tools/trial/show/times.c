// The table of times for one case.
#include "judge/order.h"
#include "show/show.h"

#include <math.h>

enum {
    BAR_WIDTH = 16
};

// Bars share a scale within a shape: the longest is the slowest.
struct table {
    struct arena *arena;
    int name_width;
    double longest, bytes;
};

static void show_time_row(const struct table *table, const char *name, const struct spread *spread,
                          const char *note) {
    struct terminal out = terminal_open(stdout);
    struct arena *arena = table->arena;
    const char *range = spread->most > 0
                            ? arena_printf(arena, "%s to %s", format_seconds(arena, spread->least),
                                           format_seconds(arena, spread->most))
                            : "";
    const char *row = arena_printf(
        arena, "%-*s %8s %18s %7.3g GB/s %s %s", table->name_width, name,
        format_seconds(arena, spread->median), range, table->bytes / spread->median / 1e9,
        format_bar(arena, spread->median / table->longest, BAR_WIDTH), note ? note : "");
    terminal_printf(&out, STYLE_PLAIN, "    %s\n", string_trim(arena, row));
}

static void show_timeline(struct arena *arena, const struct baseline *baseline) {
    struct terminal out = terminal_open(stdout);
    size_t count = baseline->stages.count;
    for (size_t i = 0; i < count; i++) {
        const struct stage *stage = &baseline->stages.items[i];
        double fraction = stage->seconds / baseline->stages.items[count - 1].seconds;
        terminal_printf(&out, STYLE_PLAIN, "      up to the end of %-18s %8s %s %s\n", stage->op,
                        format_seconds(arena, stage->seconds),
                        format_bar(arena, fraction, BAR_WIDTH), stage->candidate);
    }
}

void show_times(const struct trial *trial, enum operator_id op, int case_index, int name_width) {
    const struct trial_candidates *candidates = &trial->candidates[op];
    for (size_t shape = 0; shape < trial->shapes.count; shape++) {
        const struct baseline *baseline = &trial->baselines[op][case_index][shape];
        struct table table = {trial->arena, name_width, 0, baseline->bytes};
        for (size_t i = 0; i < candidates->count; i++)
            table.longest =
                fmax(table.longest, candidates->items[i]->fresh[case_index].times[shape].median);
        if (table.longest <= 0)
            continue;
        printf("  %s, shape %zu: median, range, speed, and rank over all shapes\n",
               case_name(case_index), shape + 1);
        for (size_t i = 0; i < candidates->count; i++) {
            const struct trial_candidate *candidate = candidates->items[i];
            const struct spread *spread = &candidate->fresh[case_index].times[shape];
            if (spread->median > 0)
                show_time_row(&table, candidate_label(trial->arena, candidate), spread,
                              speed_rank(candidates, candidate, case_index));
        }
        if (baseline->copy_seconds > 0)
            show_time_row(&table, "plain copy", &(struct spread){.median = baseline->copy_seconds},
                          NULL);
        show_timeline(trial->arena, baseline);
    }
}
