// The list of inputs on which a candidate is checked.
#ifndef TRIAL_WORKER_INPUTS_H
#define TRIAL_WORKER_INPUTS_H

#include "job.h"

// How one of a shape's inputs differs from the plain one, which is the first and is timed.
struct variation {
    const char *name;
    int64_t first_row, gap; // of the tensors that have a row for each token
    bool awkward;           // widths that nothing divides, and two more tokens
    bool other_options;     // the less usual flags and optional tensors, and edge values
    bool odd_weights;       // weights and caches are strided and misaligned too
};

// An untimed shape, chosen to reach a code path or a size at which kernels have been wrong.
struct edge {
    const char *sizes; // as for --shape; NULL ends a list
    bool is_large;     // so only the plain input is tried
    int option;        // its meaning is the operator's own
};

struct input {
    struct shape shape;      // made awkward, if the variation says so
    int64_t given_head_size; // before that
    const struct variation *variation;
    int option;
    uint64_t seed;
    const char *label;
};

struct inputs {
    LIST_OF(struct input);
};

struct inputs inputs_to_check(struct arena *arena, const struct job *job);
struct input input_to_time(struct arena *arena, const struct job *job, size_t shape);

#endif
