// One seeded input of an operator: its operands and scalars.
#ifndef TRIAL_WORKER_PROBLEM_H
#define TRIAL_WORKER_PROBLEM_H

#include "job.h"
#include "worker/operand.h"

enum {
    MAX_OPERANDS = 8
};

// How one of a shape's inputs differs from the plain one, which is the first and is timed.
struct variation {
    const char *name;
    int64_t first_row, gap; // of the tensors that have a row for each token
    bool awkward;           // widths that nothing divides, and two more tokens
    bool other_options;     // the less usual flags and optional tensors, and edge values
    bool odd_weights;       // weights and caches are strided and misaligned too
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
    struct shape shape; // made awkward, if the variation says so
    const struct variation *variation;
    uint64_t random;
    struct operand operands[MAX_OPERANDS]; // in the order of the call's parameters
    int count;
    double real; // the call's scalars, where it has them
    int64_t integer;
    bool flag;
    double slack; // times the type's tolerance; 0 for an operator that only moves data
};

void problem_make(struct problem *problem, const struct job *job, int case_index, size_t shape,
                  size_t input);
// Calls the operator with a tensor, or NULL, for each operand.
ixb_status problem_call(const struct problem *problem, const ixb_tensor *const *t,
                        ixb_stream stream);
// What a call must read and write, at the least.
double problem_traffic(const struct problem *problem);

// For the makers below. The shape ends at its first 0.
struct operand *problem_add(struct problem *problem, const char *name, enum use use,
                            enum element_type type, enum placing placing, const int64_t *shape);
#define AXES(...) ((const int64_t[VIEW_MAX_RANK + 1]){__VA_ARGS__})
// A tensor of the call's type, filled with values from -limit to limit.
struct operand *problem_add_random(struct problem *problem, const char *name, enum use use,
                                   enum placing placing, double limit, const int64_t *shape);
void problem_leave_out(struct problem *problem);

#define PROBLEM_MAKER(name) void make_##name(struct problem *problem);
IXB_OPERATORS(PROBLEM_MAKER)

#endif
