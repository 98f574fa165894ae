// The operands and size limits that the inputs of the mixture-of-experts operators share.
#ifndef IXB_INPUTS_MOE_H
#define IXB_INPUTS_MOE_H

#include "inputs/problem.h"

enum {
    LARGE_LOGITS = 1 // an option
};

enum {
    IDLE_EXPERT = 1 // with the other options, this expert gets no rows
};

// Sizes of the first-call check's inputs.
enum {
    MOST_EXPERTS = 1024,
    MOST_CHOICES = 64,
    ROWS_AN_EXPERT = 16,
};

int64_t random_expert(struct problem *problem);
// One row for each expert that each token chooses.
int64_t expanded_rows(const struct problem *problem);

void add_logits(struct problem *problem, const char *name);
void add_expert_weights(struct problem *problem, const char *name, int64_t width, int64_t depth);
// With `skips`, every third id names no expert.
void add_expert_ids(struct problem *problem, bool skips);

// The rows for a check with `kept_experts`, where the call has `entries` rows and `experts`.
int64_t shrink_entries(int64_t entries, int64_t experts, int64_t kept_experts);
// Cuts both widths until the weights of `matrices` products, and the work on `rows`, fit.
void shrink_weights(const struct op_call *call, struct shape *shape, int64_t rows, int64_t matrices,
                    int64_t width, int64_t depth);

#endif
