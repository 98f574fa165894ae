#include "shape.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct shape_field {
    const char *name;
    size_t offset;
    int64_t least, most;
} shape_fields[] = {
    {"tokens", offsetof(struct shape, tokens), 1, 1 << 16},
    {"hidden", offsetof(struct shape, hidden), 8, 1 << 17},
    {"intermediate", offsetof(struct shape, intermediate), 8, 1 << 17},
    {"heads", offsetof(struct shape, heads), 1, 1024},
    {"kv_heads", offsetof(struct shape, kv_heads), 1, 1024},
    {"head_size", offsetof(struct shape, head_size), 8, 1024},
    {"block_size", offsetof(struct shape, block_size), 1, 1024},
    {"context", offsetof(struct shape, context), 1, 1 << 20},
    {"experts", offsetof(struct shape, experts), 1, 4096},
    {"topk", offsetof(struct shape, topk), 1, 64},
};

struct shapes shapes_default(void) {
    return (struct shapes){{{1, 256, 128, 4, 2, 64, 16, 40, 8, 2},
                            {16, 512, 128, 8, 2, 64, 16, 72, 8, 2},
                            {64, 1024, 256, 8, 2, 128, 16, 96, 8, 2}},
                           3};
}

static int64_t *shape_value(struct shape *shape, const struct shape_field *field) {
    return (int64_t *)((char *)shape + field->offset);
}

static const char *shape_set(struct arena *arena, struct shape *shape, const char *setting) {
    struct strings parts = strings_split(arena, setting, "=");
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(shape_fields); i++) {
        const struct shape_field *field = &shape_fields[i];
        strings_add(arena, &names, field->name);
        if (parts.count != 2 || !string_equal(string_trim(arena, parts.items[0]), field->name))
            continue;
        char *end = NULL;
        long long value = strtoll(string_trim(arena, parts.items[1]), &end, 10);
        if (*end || value < field->least || value > field->most)
            return arena_printf(arena, "%s must be a whole number from %" PRId64 " to %" PRId64,
                                field->name, field->least, field->most);
        *shape_value(shape, field) = value;
        return NULL;
    }
    return arena_printf(arena, "'%s' is not NAME=NUMBER with one of these names: %s", setting,
                        strings_join(arena, &names, ", "));
}

const char *shape_parse(struct arena *arena, const char *text, struct shape *shape) {
    *shape = shapes_default().items[0];
    struct strings settings = strings_split(arena, text, ",");
    for (size_t i = 0; i < settings.count; i++) {
        const char *problem = shape_set(arena, shape, settings.items[i]);
        if (problem)
            return problem;
    }
    if (shape->heads % shape->kv_heads != 0)
        return "heads must be a multiple of kv_heads";
    if (shape->head_size % 8 != 0)
        return "head_size must be a multiple of 8";
    return shape->topk > shape->experts ? "topk must not exceed experts" : NULL;
}

const char *shape_text(struct arena *arena, const struct shape *shape) {
    struct shape copy = *shape;
    struct text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(shape_fields); i++)
        text_printf(&text, "%s%s=%" PRId64, i ? "," : "", shape_fields[i].name,
                    *shape_value(&copy, &shape_fields[i]));
    return text_string(&text);
}
