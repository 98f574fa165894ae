// The sizes of a model, from which every operator's inputs are made.
#ifndef TRIAL_SHAPE_H
#define TRIAL_SHAPE_H

#include "common/text.h"
#include "core/profile_order.h"

#include <stdint.h>

enum {
    MAX_SHAPES = PROFILE_MAX_SHAPES,
};

struct shape {
    int64_t tokens, hidden, intermediate;
    int64_t heads, kv_heads, head_size, block_size, context;
    int64_t experts, topk;
    // Each is 0, or adds untimed inputs: a small batch at this context, and a product this wide.
    int64_t longest_context, vocabulary;
    // Of a gated delta net. All are 0, or none.
    int64_t delta_heads, delta_key_heads, delta_key_size, delta_value_size;
};

enum {
    SHAPE_SIZE_COUNT = sizeof(struct shape) / sizeof(int64_t)
};

struct shapes {
    struct shape items[MAX_SHAPES];
    size_t count;
    bool with_edges; // each operator's edge shapes are checked too
};

struct shapes shapes_default(void);
// Reads "tokens=4,hidden=4096" over the first default shape. Returns NULL, or what is wrong.
const char *shape_parse(struct arena *arena, const char *text, struct shape *shape);
// NULL, or why the sizes do not go together.
const char *shape_conflict(const struct shape *shape);
// Every size but those that are 0, in the form that shape_parse reads.
const char *shape_text(struct arena *arena, const struct shape *shape);

const char *shape_size_name(size_t index);
int64_t shape_size(const struct shape *shape, size_t index);
void shape_set_size(struct shape *shape, size_t index, int64_t value);

// The keys of the inputs that a trial of these shapes makes. The first stands for them all, and
// the others for the smaller trials whose inputs are among them.
struct strings shapes_keys(struct arena *arena, const struct shapes *shapes, uint64_t seed);

#endif
