// One seeded input of an operator: its operands and scalars.
#ifndef TRIAL_WORKER_PROBLEM_H
#define TRIAL_WORKER_PROBLEM_H

#include "worker/api.h"
#include "worker/inputs.h"
#include "worker/operand.h"

enum {
    MAX_OPERANDS = 10
};

enum placing {
    PLACE_ROWS,    // starts at first_row, with the gap
    PLACE_DENSE,   // starts at first_row
    PLACE_WEIGHTS, // plain, unless odd_weights
};

struct problem {
    struct arena arena;
    enum operator_id op;
    int case_index;
    enum element_type type;
    struct shape shape;
    const struct variation *variation;
    int option; // of the edge
    uint64_t random;
    struct operand operands[MAX_OPERANDS];
    int count;
    double real; // the call's scalars, where it has them
    int64_t integer;
    bool flag;
    double slack; // times the type's tolerance; 0 for an operator that only moves data
    // Optional. Puts an invalid index, which our device kernels must ignore, into the operands.
    void (*add_ignored_index)(struct problem *problem);
};

// All that the trial knows of one operator. Each defines its own, as trial_<operator>.
struct operator_trial {
    void (*make)(struct problem *problem);
    // Calls the operator with a tensor, or NULL, for each operand.
    ixb_status (*call)(const struct problem *problem, const ixb_tensor *const *t,
                       ixb_stream stream);
    const struct edge *edges;
    // Optional. The sizes that make a model's largest call out of this shape, or NULL.
    const char *(*largest)(struct arena *arena, const struct shape *shape);
    // Optional, for the parts of a gated delta net. Moves the shape's delta sizes to those that
    // `make` reads.
    void (*use_delta_sizes)(struct shape *shape);
    bool needs_experts;      // a dense model never calls it
    bool has_composed_stage; // so it is tried after the other composed operators
};

#define DECLARE_OPERATOR_TRIAL(name) extern const struct operator_trial trial_##name;
IXB_OPERATORS(DECLARE_OPERATOR_TRIAL)
const struct operator_trial *operator_trial(enum operator_id op);

void problem_make(struct problem *problem, enum operator_id op, int case_index,
                  const struct input *input);
// The least number of bytes that a call must read and write.
double problem_traffic(const struct problem *problem);

// For each operator's `make`. The shape ends at its first 0.
struct operand *problem_add(struct problem *problem, const char *name, enum use use,
                            enum element_type type, enum placing placing, const int64_t *shape);
#define AXES(...) ((const int64_t[VIEW_MAX_RANK + 1]){__VA_ARGS__})
// A tensor of the call's type, filled with values from -limit to limit.
struct operand *problem_add_random(struct problem *problem, const char *name, enum use use,
                                   enum placing placing, double limit, const int64_t *shape);
struct operand *problem_add_indices(struct problem *problem, const char *name, enum use use,
                                    int64_t count);
// Splits the tokens into `sequences`, and adds their `starts`. With the other options, the second
// of several has no tokens.
struct operand *problem_add_starts(struct problem *problem, int64_t sequences);
void problem_leave_out(struct problem *problem);

#endif
