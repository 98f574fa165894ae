// A model's shapes, from its Hugging Face config.json.
#ifndef TRIAL_MODEL_H
#define TRIAL_MODEL_H

#include "shape.h"

enum {
    MODEL_SHAPE_COUNT = 2
};

struct model_traits {
    bool has_experts;
    bool has_latent_attention;  // which no operator of the bridge computes
    struct strings not_covered; // a phrase for each part of the model that the trial leaves out
};

// Adds the shapes that each of `cards` cards sees, split as vLLM's tensor parallelism does. `path`
// is the file or its folder. Gives up, and names the --shape to give, if a size is not known.
struct model_traits model_add_shapes(struct arena *arena, const char *path, int64_t cards,
                                     struct shapes *shapes);

#endif
