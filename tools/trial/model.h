// A model's shapes, from its Hugging Face config.json.
#ifndef TRIAL_MODEL_H
#define TRIAL_MODEL_H

#include "shape.h"

enum {
    MODEL_SHAPE_COUNT = 2
};

// Adds the shapes that each of `cards` cards sees, split as vLLM's tensor parallelism does. `path`
// is the file or its folder. Returns whether the model has experts, or gives up.
bool model_add_shapes(struct arena *arena, const char *path, int64_t cards, struct shapes *shapes);

#endif
