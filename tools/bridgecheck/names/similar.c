#include "names/similar.h"

#include "names/key.h"
#include "names/sieve.h"
#include "read/symbol.h"

#include <ctype.h>

enum {
    SHORTEST_COMPARED = 4,
    LONGEST_COMPARED = 128,
    MOST_SLIPS = 2,
    UNLIKE = 1000
};

// Whether at most `slips` insertions, deletions or changes turn one into the other.
static bool within_slips(struct key a, struct key b, int slips) {
    while (a.length && b.length && tolower(*a.text & 0xff) == tolower(*b.text & 0xff)) {
        a = (struct key){a.text + 1, a.length - 1};
        b = (struct key){b.text + 1, b.length - 1};
    }
    if (!a.length || !b.length)
        return a.length + b.length <= (size_t)slips;
    struct key a_rest = {a.text + 1, a.length - 1}, b_rest = {b.text + 1, b.length - 1};
    return slips > 0 && (within_slips(a_rest, b_rest, slips - 1) ||
                         within_slips(a_rest, b, slips - 1) || within_slips(a, b_rest, slips - 1));
}

static size_t unlikeness(struct key wanted, struct key offered) {
    struct key shorter = wanted.length < offered.length ? wanted : offered;
    struct key longer = wanted.length < offered.length ? offered : wanted;
    size_t extra = longer.length - shorter.length;
    int allowed = shorter.length >= (size_t)2 * SHORTEST_COMPARED ? MOST_SLIPS : 1;
    for (int slips = (int)extra; slips <= allowed; slips++)
        if (within_slips(wanted, offered, slips))
            return (size_t)slips;
    // A shorter name must keep most of the wanted one: "softmax" is not "topk_softmax".
    size_t most_extra = wanted.length < offered.length ? 2 * wanted.length : wanted.length / 3;
    if (extra <= most_extra && memmem(longer.text, longer.length, shorter.text, shorter.length))
        return MOST_SLIPS + extra;
    return UNLIKE;
}

// Cuts a name in three: with at most two typos, one piece still matches exactly. A short name may
// have one typo, so two pieces do. A shorter or longer name that counts as similar holds one too.
static struct strings pieces_of(struct arena *arena, struct key name) {
    size_t count = name.length < 6 ? 2 : 3;
    struct strings pieces = {0};
    for (size_t i = 0; i < count; i++) {
        size_t start = i * name.length / count, end = (i + 1) * name.length / count;
        strings_add(arena, &pieces, arena_copy(arena, name.text + start, end - start));
    }
    return pieces;
}

struct similar similar_find(const char *identifier, const struct libraries *libraries) {
    struct key wanted = {identifier, strlen(identifier)};
    struct similar best = {0};
    size_t least = UNLIKE;
    if (wanted.length < SHORTEST_COMPARED || wanted.length > LONGEST_COMPARED)
        return best;
    for (size_t i = 0; i < libraries->count; i++) {
        const struct object *object = libraries->items[i].object;
        struct arena scratch = {0};
        struct strings pieces = pieces_of(&scratch, wanted);
        struct sieve sieve =
            sieve_of_runs(&scratch, &pieces, object->strings, object->strings_size);
        for (uint32_t s = 1; s < object->symbol_count; s++) {
            if (!sieve_passes(sieve, object->symbols[s].st_name))
                continue;
            struct key offered = key_of_symbol(symbol_name(object, s));
            size_t score =
                offered.length < SHORTEST_COMPARED ? UNLIKE : unlikeness(wanted, offered);
            if (score < least && symbol_is_export(object, s)) {
                least = score;
                best = (struct similar){&libraries->items[i], symbol_name(object, s)};
            }
        }
        arena_release(&scratch);
    }
    return best;
}
