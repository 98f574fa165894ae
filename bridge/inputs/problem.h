// One seeded input of an operator: its operands and scalars.
#ifndef IXB_INPUTS_PROBLEM_H
#define IXB_INPUTS_PROBLEM_H

#include "core/profile_case.h"
#include "inputs/likeness.h"
#include "inputs/operand.h"

// The bridge's operators: its own functions, or those that the trial has loaded.
#define ENTRY_POINT(name) __typeof__(ixb_##name) *(name);
struct entry_points {
    IXB_OPERATORS(ENTRY_POINT)
};

enum placing {
    PLACE_ROWS,    // starts at first_row, with the gap
    PLACE_DENSE,   // starts at first_row
    PLACE_WEIGHTS, // plain, unless odd_weights
};

struct problem {
    struct arena arena;
    const struct entry_points *api;
    enum operator_id op;
    int case_index;
    enum element_type type;
    struct shape shape;
    const struct variation *variation;
    int64_t option;              // of the edge, or of the likeness
    const struct likeness *like; // for the first-call check; NULL in a trial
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

#define FOR_EACH_OPERAND(each, problem)                                                            \
    for (struct operand * (each) = (problem)->operands;                                            \
         (each) < (problem)->operands + (problem)->count; (each)++)                                \
        if ((each)->name)

// All that the trial and the first-call check know of one operator. Each defines its own, as
// trial_<operator>.
struct operator_trial {
    void (*make)(struct problem *problem);
    // Calls the operator with a tensor, or NULL, for each operand.
    ixb_status (*call)(const struct problem *problem, const ixb_tensor *const *t,
                       ixb_stream stream);

    // For the first-call check, so an operator that only the host serves may leave these out.
    // Describes a small input that reaches the same code as the call. `like` starts as zeros.
    void (*shrink)(const struct op_call *call, struct likeness *like);
    // Optional. Turns `like` into a second input, for a size that the first had no room for.
    // False if none is needed.
    bool (*second_input)(struct likeness *like);
    // Optional. Adds what only a composed operator's stage can be given.
    void (*make_stage)(const struct problem *problem, const ixb_tensor *const *t,
                       struct op_call *call);

    // For the trial.
    const struct edge *edges;
    // Optional. The option of one more input at each shape, as `second_input` gives it to the
    // check.
    int large_values;
    // Optional. The sizes that make a model's largest call out of this shape, or NULL.
    const char *(*largest)(struct arena *arena, const struct shape *shape);
    // Optional, for the parts of a gated delta net. Moves the shape's delta sizes to those that
    // `make` reads.
    void (*use_delta_sizes)(struct shape *shape);
    // Optional. Cuts a chunk's sizes, where so many tokens make no sense for the operator.
    void (*size_chunk)(struct shape *shape);
    bool has_products;       // its work grows faster than its operands
    bool needs_experts;      // a dense model never calls it
    bool has_composed_stage; // so it is tried after the other composed operators
};

#define DECLARE_OPERATOR_TRIAL(name) extern const struct operator_trial trial_##name;
IXB_OPERATORS(DECLARE_OPERATOR_TRIAL)
const struct operator_trial *operator_trial(enum operator_id op);

void problem_make(struct problem *problem, const struct entry_points *operators,
                  enum operator_id op, int case_index, const struct input *input);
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
// Whether the next operand, an optional one, is given. If not, its place is kept empty.
// `in_trial` is the answer for a trial's input.
bool problem_takes_next(struct problem *problem, bool in_trial);
// The operator's one flag, such as is_neox.
bool problem_flag(const struct problem *problem);

#endif
