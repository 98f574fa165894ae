#include "spread.h"

#include <stdlib.h>

static int compare_samples(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

struct spread spread_of(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, compare_samples);
    size_t last = count - 1;
    return (struct spread){(samples[last / 2] + samples[count / 2]) / 2, samples[last / 4],
                           samples[last - last / 4], samples[0], samples[last]};
}

const char *spread_text(struct arena *arena, const struct spread *spread) {
    return arena_printf(arena, "%.4g %.4g %.4g %.4g %.4g", spread->median, spread->lower_quartile,
                        spread->upper_quartile, spread->least, spread->most);
}
