// What a known input is made from. The trial and the first-call check both use these inputs.
#ifndef IXB_INPUTS_INPUT_H
#define IXB_INPUTS_INPUT_H

#include <stdbool.h>
#include <stdint.h>

// The sizes of a model, from which every operator's inputs are made.
struct shape {
    int64_t tokens, hidden, intermediate;
    int64_t heads, kv_heads, head_size, block_size, context;
    int64_t experts, topk;
    // Each is 0, or adds untimed inputs: a small batch at this context, and a product this wide.
    int64_t longest_context, vocabulary;
    // Of a gated delta net. All are 0, or none.
    int64_t delta_heads, delta_key_heads, delta_key_size, delta_value_size;
};

// clang-format off
#define SHAPE_SIZES(X) \
    X(tokens) X(hidden) X(intermediate) X(heads) X(kv_heads) X(head_size) X(block_size) \
    X(context) X(experts) X(topk) X(longest_context) X(vocabulary) \
    X(delta_heads) X(delta_key_heads) X(delta_key_size) X(delta_value_size)
// clang-format on

// How one of a shape's inputs differs from the plain one, which is the first and is timed.
struct variation {
    const char *name;
    int64_t first_row, gap; // of the tensors that have a row for each token
    bool awkward;           // widths that nothing divides, and two more tokens
    bool other_options;     // the less usual flags and optional tensors, and edge values
    bool odd_weights;       // weights and caches are strided and misaligned too
};

// An untimed shape, chosen to reach a code path or a size at which kernels have been wrong.
struct edge {
    const char *sizes; // as for --shape; NULL ends a list
    bool is_large;     // so only the plain input is tried
    int option;        // its meaning is the operator's own
};

struct input {
    struct shape shape;      // made awkward, if the variation says so
    int64_t given_head_size; // before that
    const struct variation *variation;
    int64_t option;
    uint64_t seed;
    const char *label;
    const struct likeness *like; // NULL in a trial
};

#endif
