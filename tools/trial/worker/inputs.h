// The list of inputs on which a candidate is checked.
#ifndef TRIAL_WORKER_INPUTS_H
#define TRIAL_WORKER_INPUTS_H

#include "job.h"

struct inputs {
    LIST_OF(struct input);
};

struct inputs inputs_to_check(struct arena *arena, const struct job *job, int case_index);
// Whether the shape is tried in this case. In host memory, a chunk's products would take minutes.
bool shape_is_tried(const struct job *job, int case_index, size_t shape);
struct input input_to_time(struct arena *arena, const struct job *job, size_t shape);

#endif
