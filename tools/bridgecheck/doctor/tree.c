#include "doctor/tree.h"

#include "common/lines.h"

static struct json *json_of(const struct tree *tree) {
    return tree->output->format == FORMAT_JSON ? &tree->output->json : NULL;
}

static const char *next_path(struct tree *tree, const char *key) {
    return key ? arena_printf(tree->arena, "%s%s", tree->path, key)
               : arena_printf(tree->arena, "%s%zu", tree->path, tree->count++);
}

static struct tree open_branch(struct tree *parent, const char *key, bool is_array) {
    if (json_of(parent))
        (is_array ? json_begin_array : json_begin_object)(json_of(parent), key);
    const char *path = arena_printf(parent->arena, "%s.", next_path(parent, key));
    return (struct tree){parent->arena, parent->output, path, is_array, 0};
}

struct tree tree_object(struct tree *parent, const char *key) {
    return open_branch(parent, key, false);
}

struct tree tree_array(struct tree *parent, const char *key) {
    return open_branch(parent, key, true);
}

void tree_close(const struct tree *tree) {
    if (json_of(tree))
        (tree->is_array ? json_end_array : json_end_object)(json_of(tree));
}

void tree_string(struct tree *tree, const char *key, const char *value) {
    const char *path = next_path(tree, key);
    if (json_of(tree))
        json_string(json_of(tree), key, value);
    else if (value)
        lines_write(tree->output->terminal.out, (const char *const[]){"fact", path, value}, 3);
}

void tree_strings(struct tree *tree, const char *key, const struct strings *values) {
    struct tree array = tree_array(tree, key);
    for (size_t i = 0; i < values->count; i++)
        tree_string(&array, NULL, values->items[i]);
    tree_close(&array);
}

void tree_integer(struct tree *tree, const char *key, long long value) {
    if (json_of(tree))
        json_integer(json_of(tree), key, value);
    else
        tree_string(tree, key, arena_printf(tree->arena, "%lld", value));
}

void tree_bool(struct tree *tree, const char *key, bool value) {
    if (json_of(tree))
        json_bool(json_of(tree), key, value);
    else
        tree_string(tree, key, value ? "true" : "false");
}
