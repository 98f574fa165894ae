// The shapes of a trial, as text and as the keys of a profile.
#ifndef TRIAL_SHAPE_H
#define TRIAL_SHAPE_H

#include "common/text.h"
#include "core/profile_order.h"
#include "inputs/input.h"

enum {
    MAX_GIVEN_SHAPES = 8,            // stored profiles depend on it, since the seeds do
    MAX_SHAPES = PROFILE_MAX_SHAPES, // those, and the chunks
};

enum {
    SHAPE_SIZE_COUNT = sizeof(struct shape) / sizeof(int64_t)
};

struct shapes {
    struct shape items[MAX_SHAPES];
    size_t count;
    bool with_edges; // each operator's edge shapes are checked too
    size_t chunks;   // so many of the last are long prefills, which get only the plain input
};

struct shapes shapes_default(void);
// Adds a chunk of 512 tokens to the default shapes.
void shapes_add_default_chunk(struct shapes *shapes);
// Adds chunks of 4,096 and 1,023 tokens, with the other sizes of the last shape.
void shapes_add_model_chunks(struct shapes *shapes);

static inline bool shape_is_chunk(const struct shapes *shapes, size_t index) {
    return index + shapes->chunks >= shapes->count;
}

// Reads "tokens=4,hidden=4096" over the first default shape. Returns NULL, or what is wrong.
const char *shape_parse(struct arena *arena, const char *text, struct shape *shape);
// NULL, or why the sizes do not go together.
const char *shape_conflict(const struct shape *shape);
// Every size but those that are 0, in the form that shape_parse reads.
const char *shape_text(struct arena *arena, const struct shape *shape);

// The seed and the shapes, as a profile's `inputs` line has them.
const char *shapes_text(struct arena *arena, const struct shapes *shapes, uint64_t seed);

const char *shape_size_name(size_t index);
int64_t shape_size(const struct shape *shape, size_t index);
void shape_set_size(struct shape *shape, size_t index, int64_t value);

// The keys of the inputs that a trial of these shapes makes. The first stands for them all, and
// the others for the smaller trials whose inputs are among them.
struct strings shapes_keys(struct arena *arena, const struct shapes *shapes, uint64_t seed);

#endif
