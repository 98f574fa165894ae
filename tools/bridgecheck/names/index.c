#include "names/index.h"

#include "read/section.h"
#include "read/symbol.h"

enum {
    MAX_SEARCHED_KEYS = 8
};

struct name_index {
    struct indexed_name **buckets;
    size_t mask;
};

static uint32_t hash_of_key(struct key key) {
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < key.length; i++)
        hash = (hash ^ (unsigned char)key.text[i]) * 0x01000193;
    return hash ^ hash >> 15;
}

static struct name_index *build_index(const struct object *object, enum name_table table) {
    bool dynamic = table == NAMES_DYNAMIC;
    struct strings locals =
        dynamic ? (struct strings){0} : section_local_names(object->arena, object);
    size_t count = dynamic ? object->symbol_count : locals.count, size = 1;
    while (size < count)
        size *= 2;
    struct name_index *index = ARENA_NEW(object->arena, struct name_index, 1);
    *index = (struct name_index){ARENA_NEW(object->arena, struct indexed_name *, size), size - 1};
    struct indexed_name *names = ARENA_NEW(object->arena, struct indexed_name, count);
    for (uint32_t i = (uint32_t)count; i-- > (dynamic ? 1 : 0);) {
        if (dynamic && i > 8)
            __builtin_prefetch(symbol_name(object, i - 8));
        const char *name = dynamic ? symbol_name(object, i) : locals.items[i];
        uint32_t hash = hash_of_key(key_of_symbol(name));
        struct indexed_name **bucket = &index->buckets[hash & index->mask];
        names[i] = (struct indexed_name){name, dynamic ? i : 0, hash, *bucket, NULL};
        *bucket = &names[i];
    }
    return index;
}

static struct indexed_name *first_with_hash(struct indexed_name *name, uint32_t hash) {
    while (name && name->hash != hash)
        name = name->next;
    return name;
}

// Searching the strings for a key costs a tenth of an index, so the first few keys are tried so.
// Mangling abbreviates some of the standard classes, whose keys are therefore not in the strings.
static bool is_surely_absent(struct object *object, struct key key) {
    if (!key.length || string_starts(key.text, "basic_") || string_starts(key.text, "allocator"))
        return false;
    struct strings *absent = &object->absent_keys;
    for (size_t i = 0; i < absent->count; i++)
        if (key_equal(key, (struct key){absent->items[i], strlen(absent->items[i])}))
            return true;
    if (absent->count == MAX_SEARCHED_KEYS ||
        memmem(object->strings ? object->strings : "", object->strings_size, key.text, key.length))
        return false;
    strings_add(object->arena, absent, arena_copy(object->arena, key.text, key.length));
    return true;
}

struct indexed_name *index_first(struct object *object, enum name_table table, struct key key) {
    if (table == NAMES_DYNAMIC && !object->name_indexes[table] && is_surely_absent(object, key))
        return NULL;
    if (!object->name_indexes[table])
        object->name_indexes[table] = build_index(object, table);
    const struct name_index *index = object->name_indexes[table];
    uint32_t hash = hash_of_key(key);
    return first_with_hash(index->buckets[hash & index->mask], hash);
}

struct indexed_name *index_next(const struct indexed_name *name) {
    return first_with_hash(name->next, name->hash);
}

const struct signature *index_signature(const struct object *object, struct indexed_name *name) {
    if (!name->signature) {
        struct signature *signature = ARENA_NEW(object->arena, struct signature, 1);
        *signature = signature_of_symbol(object->arena, name->name);
        name->signature = signature;
    }
    return name->signature;
}
