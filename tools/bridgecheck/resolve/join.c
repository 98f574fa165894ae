// Looking each name up in each library would cost names x libraries. Instead all names go into one
// table by hash, and each library's stored hashes are run past it once.
#include "resolve/join.h"

#include "read/hash.h"
#include "read/symbol.h"

enum {
    BATCH = 32,
    MAX_COMPARED = 4 // of one hash, so that colliding names cost no more than others
};

struct slot {
    uint32_t key;   // the hash with its lowest bit set, which .gnu.hash uses for itself
    uint32_t first; // counting from 1
    uint32_t tried; // the last library that was asked, counting from 1
};

static uint32_t spread(uint32_t key) {
    return key * 0x9e3779b1U;
}

static struct slot *slot_of(const struct join *join, uint32_t key) {
    uint32_t mask = UINT32_MAX >> join->slot_shift;
    for (uint32_t at = spread(key) >> join->slot_shift;; at = (at + 1) & mask)
        if (!join->slots[at].key || join->slots[at].key == key)
            return &join->slots[at];
}

struct join join_begin(struct arena *arena, size_t most) {
    unsigned bits = 4;
    while (bits < 28 && ((size_t)1 << bits) < most + most / 8 + 1)
        bits++;
    if (most >> bits)
        arena_exhausted();
    return (struct join){.wanted = ARENA_NEW(arena, struct wanted, most), // only a part is touched
                         .slots = ARENA_NEW(arena, struct slot, (size_t)1 << bits),
                         .slot_shift = 32 - bits,
                         .filter = ARENA_NEW(arena, uint64_t, (size_t)1 << (bits - 3)),
                         .filter_shift = 32 - bits - 3};
}

void join_expect(const struct join *join, uint32_t hash) {
    __builtin_prefetch(&join->slots[spread(hash | 1) >> join->slot_shift]);
}

static bool is_same_question(const struct wanted *a, const struct wanted *b) {
    bool same_version = a->version && b->version
                            ? a->version->hidden == b->version->hidden &&
                                  strcmp(a->version->name, b->version->name) == 0
                            : a->version == b->version;
    return same_version && a->except == b->except && strcmp(a->name, b->name) == 0;
}

uint32_t join_add(struct join *join, struct wanted question) {
    uint32_t key = question.hash | 1, bit = spread(key) >> join->filter_shift;
    struct slot *slot = slot_of(join, key);
    for (uint32_t at = slot->first, compared = 0; at && compared < MAX_COMPARED; compared++) {
        if (is_same_question(&join->wanted[at - 1], &question))
            return at - 1;
        at = join->wanted[at - 1].next;
    }
    question.next = slot->first;
    join->wanted[join->count++] = question;
    join->open++;
    *slot = (struct slot){key, (uint32_t)join->count, 0};
    join->filter[bit / 64] |= UINT64_C(1) << bit % 64;
    return slot->first - 1;
}

// The equal hash is only a hint: the real lookup decides, so a damaged table fails here too.
static void offer(struct join *join, struct slot *slot, const struct loaded *definer) {
    const struct object *object = definer->library.object;
    uint32_t number = (uint32_t)definer->index + 1;
    if (slot->tried == number)
        return;
    slot->tried = number;
    for (uint32_t *link = &slot->first; *link;) {
        struct wanted *wanted = &join->wanted[*link - 1];
        if (wanted->except != number)
            wanted->definition =
                symbol_resolve(object, wanted->name, wanted->hash, wanted->version);
        if (!wanted->definition) {
            link = &wanted->next;
            continue;
        }
        wanted->definer = number;
        wanted->indirect =
            ELF64_ST_TYPE(object->symbols[wanted->definition].st_info) == STT_GNU_IFUNC;
        join->open--;
        *link = wanted->next;
    }
}

struct hint {
    uint32_t key, symbol;
    struct slot *slot;
};

// Each lookup is a chain of cache misses. Taking a batch one step at a time overlaps them.
static void offer_batch(struct join *join, struct hint *hints, size_t count,
                        const struct loaded *definer) {
    const struct object *object = definer->library.object;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        join_expect(join, hints[i].key);
    for (size_t i = 0; i < count; i++) {
        hints[i].slot = slot_of(join, hints[i].key);
        if (!hints[i].slot->first)
            continue;
        __builtin_prefetch(&join->wanted[hints[i].slot->first - 1]);
        __builtin_prefetch(&object->symbols[hints[i].symbol]);
        if (object->symbol_versions)
            __builtin_prefetch(&object->symbol_versions[hints[i].symbol]);
        hints[kept++] = hints[i];
    }
    for (size_t i = 0; i < kept; i++) {
        __builtin_prefetch(symbol_name(object, hints[i].symbol));
        __builtin_prefetch(join->wanted[hints[i].slot->first - 1].name);
    }
    for (size_t i = 0; i < kept; i++)
        offer(join, hints[i].slot, definer);
}

static void join_library(struct join *join, const struct loaded *definer) {
    const struct object *object = definer->library.object;
    const struct hash_table table = object->hash;
    const uint64_t *filter = join->filter;
    unsigned shift = join->filter_shift;
    struct hint hints[BATCH] = {{0}};
    size_t count = 0;
    for (uint32_t s = table.first; s < table.end; s++) {
        uint32_t key =
            1 | (table.gnu ? table.chain[s - table.first] : hash_of_name(symbol_name(object, s)));
        uint32_t bit = spread(key) >> shift;
        hints[count].key = key;
        hints[count].symbol = s;
        count += filter[bit / 64] >> bit % 64 & 1;
        if (count == BATCH) {
            offer_batch(join, hints, count, definer);
            count = 0;
        }
    }
    offer_batch(join, hints, count, definer);
}

void join_answer(struct join *join, const struct scope *libraries) {
    for (size_t i = 0; i < libraries->count && join->open; i++)
        join_library(join, libraries->items[i]);
}
