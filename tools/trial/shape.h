// The sizes of a model, from which every operator's inputs are made.
#ifndef TRIAL_SHAPE_H
#define TRIAL_SHAPE_H

#include "common/text.h"

#include <stdint.h>

enum {
    MAX_SHAPES = 8,
    INPUTS_A_SHAPE = 8,
};

struct shape {
    int64_t tokens, hidden, intermediate;
    int64_t heads, kv_heads, head_size, block_size, context;
    int64_t experts, topk;
};

struct shapes {
    struct shape items[MAX_SHAPES];
    size_t count;
};

struct shapes shapes_default(void);
// Reads "tokens=4,hidden=4096" over the first default shape. Returns NULL, or what is wrong.
const char *shape_parse(struct arena *arena, const char *text, struct shape *shape);
// Every field, in the form that shape_parse reads.
const char *shape_text(struct arena *arena, const struct shape *shape);

#endif
