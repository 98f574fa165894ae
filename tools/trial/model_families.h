// What a model's code does about a size that its config.json leaves out. No rule holds for all:
// Llama's head size is its width over its heads, and Gemma's is 256 at any width.
#ifndef TRIAL_MODEL_FAMILIES_H
#define TRIAL_MODEL_FAMILIES_H

#include <stdbool.h>

enum family_rule {
    FAMILY_HEADS_SPLIT_WIDTH,    // the head size is the width over the heads
    FAMILY_KV_FOR_EACH_HEAD,     // there are as many KV heads as heads
    FAMILY_MULTI_QUERY,          // multi_query is true
    FAMILY_FOUR_WIDTHS,          // the intermediate size is four times the width
    FAMILY_HAS_EXPERTS,          // it has experts, even if the config counts none
    FAMILY_EXPERTS_SHARE_KEY,    // intermediate_size is the size of an expert
    FAMILY_COUNTS_BOTH_HALVES,   // intermediate_size is that of the gate and the value together
    FAMILY_ADJUSTS_INTERMEDIATE, // intermediate_size is only what its code starts from
};

// False for a model_type that is not known.
bool family_has(const char *model_type, enum family_rule rule);

#endif
