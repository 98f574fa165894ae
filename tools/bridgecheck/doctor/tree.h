// Writes one nested answer either as JSON or as lines with dotted keys.
#ifndef DOCTOR_TREE_H
#define DOCTOR_TREE_H

#include "render/output.h"

// An open object or array. Inside an array, each key is NULL.
struct tree {
    struct arena *arena;
    struct output *output;
    const char *path; // "" at the top; else it ends in a dot
    bool is_array;
    size_t count;
};

struct tree tree_object(struct tree *parent, const char *key);
struct tree tree_array(struct tree *parent, const char *key);
void tree_close(const struct tree *tree);
// NULL is JSON's null, and has no line.
void tree_string(struct tree *tree, const char *key, const char *value);
void tree_strings(struct tree *tree, const char *key, const struct strings *values);
void tree_integer(struct tree *tree, const char *key, long long value);
void tree_bool(struct tree *tree, const char *key, bool value);

#endif
