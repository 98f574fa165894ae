#include "shape.h"

#include "core/profile_text.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct shape_field {
    const char *name;
    size_t offset;
    int64_t least, most;
} shape_fields[SHAPE_SIZE_COUNT] = {
    {"tokens", offsetof(struct shape, tokens), 1, 1 << 16},
    {"hidden", offsetof(struct shape, hidden), 8, 1 << 17},
    {"intermediate", offsetof(struct shape, intermediate), 8, 1 << 20},
    {"heads", offsetof(struct shape, heads), 1, 1024},
    {"kv_heads", offsetof(struct shape, kv_heads), 1, 1024},
    {"head_size", offsetof(struct shape, head_size), 8, 1024},
    {"block_size", offsetof(struct shape, block_size), 1, 1024},
    {"context", offsetof(struct shape, context), 1, 1 << 20},
    {"experts", offsetof(struct shape, experts), 1, 4096},
    {"topk", offsetof(struct shape, topk), 1, 64},
    {"longest_context", offsetof(struct shape, longest_context), 1, 1 << 20},
    {"vocabulary", offsetof(struct shape, vocabulary), 8, 1 << 20},
    {"delta_heads", offsetof(struct shape, delta_heads), 1, 1024},
    {"delta_key_heads", offsetof(struct shape, delta_key_heads), 1, 1024},
    {"delta_key_size", offsetof(struct shape, delta_key_size), 8, 1024},
    {"delta_value_size", offsetof(struct shape, delta_value_size), 1, 1024},
};

struct shapes shapes_default(void) {
    return (struct shapes){{{1, 256, 128, 4, 2, 64, 16, 40, 8, 2, 0, 0, 0, 0, 0, 0},
                            {16, 512, 128, 8, 2, 64, 16, 72, 8, 2, 0, 0, 0, 0, 0, 0},
                            {64, 1024, 256, 8, 2, 128, 16, 96, 8, 2, 0, 0, 0, 0, 0, 0}},
                           3,
                           true,
                           0};
}

static void add_chunk(struct shapes *shapes, int64_t tokens) {
    struct shape chunk = shapes->items[shapes->count - 1];
    chunk.tokens = chunk.context = tokens;
    chunk.longest_context = chunk.vocabulary = 0;
    shapes->items[shapes->count++] = chunk;
    shapes->chunks++;
}

void shapes_add_default_chunk(struct shapes *shapes) {
    add_chunk(shapes, 512);
}

// On a BI-V100, a bf16 product was reported 17 times slower with an odd number of rows.
void shapes_add_model_chunks(struct shapes *shapes) {
    add_chunk(shapes, LONG_CHUNK);
    add_chunk(shapes, 1023);
}

const char *shape_size_name(size_t index) {
    return shape_fields[index].name;
}

int64_t shape_size(const struct shape *shape, size_t index) {
    return *(const int64_t *)((const char *)shape + shape_fields[index].offset);
}

void shape_set_size(struct shape *shape, size_t index, int64_t value) {
    *(int64_t *)((char *)shape + shape_fields[index].offset) = value;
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
        shape_set_size(shape, i, value);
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
    return shape_conflict(shape);
}

const char *shape_conflict(const struct shape *shape) {
    if (shape->heads % shape->kv_heads != 0)
        return "heads must be a multiple of kv_heads";
    if (shape->head_size % 8 != 0)
        return "head_size must be a multiple of 8";
    if (!shape->delta_heads != !shape->delta_key_heads ||
        !shape->delta_heads != !shape->delta_key_size ||
        !shape->delta_heads != !shape->delta_value_size)
        return "delta_heads, delta_key_heads, delta_key_size and delta_value_size go together";
    if (shape->delta_heads &&
        (shape->delta_heads % shape->delta_key_heads || shape->delta_key_size % 8))
        return "delta_heads must be a multiple of delta_key_heads, and delta_key_size of 8";
    return shape->topk > shape->experts ? "topk must not exceed experts" : NULL;
}

const char *shape_text(struct arena *arena, const struct shape *shape) {
    struct text text = {.arena = arena};
    for (size_t i = 0; i < SHAPE_SIZE_COUNT; i++)
        if (shape_size(shape, i))
            text_printf(&text, "%s%s=%" PRId64, i ? "," : "", shape_size_name(i),
                        shape_size(shape, i));
    return text_string(&text);
}

const char *shapes_text(struct arena *arena, const struct shapes *shapes, uint64_t seed) {
    struct text text = {.arena = arena};
    text_printf(&text, "seed=%" PRIu64, seed);
    for (size_t i = 0; i < shapes->count; i++)
        text_printf(&text, " %s", shape_text(arena, &shapes->items[i]));
    text_add(&text, shapes->with_edges ? " edges" : "");
    return text_string(&text);
}

// Stored profiles hold these keys, so a trial of the same shapes must keep its key: the optional
// sizes, the edges and the chunks count only where they are used.
static const char *make_key(struct arena *arena, const struct shapes *shapes, uint64_t seed) {
    int64_t words[MAX_SHAPES * SHAPE_SIZE_COUNT + 2];
    size_t count = 0;
    for (const struct shape *shape = shapes->items; shape < shapes->items + shapes->count;
         shape++) {
        size_t bytes = offsetof(struct shape, longest_context);
        if (shape->longest_context || shape->vocabulary)
            bytes = offsetof(struct shape, delta_heads);
        if (shape->delta_heads)
            bytes = sizeof *shape;
        memcpy(words + count, shape, bytes);
        count += bytes / sizeof *words;
    }
    if (shapes->with_edges)
        words[count++] = -1;
    if (shapes->chunks)
        words[count++] = -2;
    uint64_t hash = profile_hash(profile_hash(0, &seed, sizeof seed), words, count * sizeof *words);
    return arena_printf(arena, "%08" PRIx64, hash >> 32);
}

struct strings shapes_keys(struct arena *arena, const struct shapes *shapes, uint64_t seed) {
    struct strings keys = {0};
    strings_add(arena, &keys, make_key(arena, shapes, seed));
    struct shapes part = *shapes;
    part.count -= part.chunks;
    part.chunks = 0;
    strings_add_once(arena, &keys, make_key(arena, &part, seed));
    for (part.with_edges = false; part.count > 0; part.count--)
        strings_add_once(arena, &keys, make_key(arena, &part, seed));
    return keys;
}
