// Trying each glob on each name would cost globs x names. Instead a glob is filed under a few
// letters that every name that it matches must hold, and a name meets only the globs that are filed
// under its own letters.
#include "names/globs.h"

#include "names/demangle.h"
#include "names/sieve.h"
#include "read/symbol.h"

#include <fnmatch.h>

enum {
    GRAM = 4,
    BUCKET_BITS = 14
};

struct glob {
    const struct entry *entry;
    const char *anchor; // text that the stored name must hold
    struct matches *found;
    uint32_t last_tried; // a symbol
    struct glob *next;
};

struct bucket {
    struct glob *first;
    size_t count;
};

// One export, with the forms that C++ globs see, each made when it is first needed.
struct candidate_name {
    struct arena *arena;
    uint32_t symbol;
    const char *stored, *readable, *plain;
};

static size_t bucket_at(const char *text) {
    uint32_t gram = 0;
    memcpy(&gram, text, GRAM);
    return (gram * 0x9e3779b1U) >> (32 - BUCKET_BITS);
}

static const char *anchor_of(struct arena *arena, const struct entry *entry) {
    const char *literal = arena_copy(arena, entry->name, strcspn(entry->name, "[\\"));
    if (entry->kind == ENTRY_CXX_GLOB)
        return sieve_best_run(arena, literal);
    struct strings runs = strings_split(arena, literal, "*?");
    const char *longest = "";
    for (size_t i = 0; i < runs.count; i++)
        longest = strlen(runs.items[i]) > strlen(longest) ? runs.items[i] : longest;
    return longest;
}

// The globs of a family share most of their letters, so each goes to its emptiest bucket.
static void file_glob(struct bucket *buckets, struct bucket *unfiled, struct glob *glob) {
    struct bucket *best = NULL;
    for (size_t at = strlen(glob->anchor); at >= GRAM; at--) {
        struct bucket *bucket = &buckets[bucket_at(glob->anchor + at - GRAM)];
        best = !best || bucket->count < best->count ? bucket : best;
    }
    best = best ? best : unfiled;
    glob->next = best->first;
    *best = (struct bucket){glob, best->count + 1};
}

// A person's glob may leave out the return type and the parameters. ld's may not.
static bool glob_accepts(const struct entry *entry, struct candidate_name *name) {
    if (entry->kind == ENTRY_GLOB)
        return fnmatch(entry->name, name->stored, 0) == 0;
    if (!name->readable)
        name->readable = demangle(name->arena, name->stored);
    if (fnmatch(entry->name, name->readable, 0) == 0)
        return true;
    if (entry->from_script || name->readable == name->stored)
        return false;
    if (!name->plain)
        name->plain = signature_parse(name->arena, name->readable, (struct dialect){0}).plain_name;
    return fnmatch(entry->name, name->plain, 0) == 0;
}

static void try_globs(struct arena *arena, const struct bucket *bucket,
                      struct candidate_name *name) {
    for (struct glob *glob = bucket->first; glob; glob = glob->next) {
        if (glob->last_tried == name->symbol)
            continue;
        glob->last_tried = name->symbol;
        if (strstr(name->stored, glob->anchor) && glob_accepts(glob->entry, name))
            LIST_PUSH(arena, glob->found, name->symbol);
    }
}

struct matches *globs_match(struct arena *arena, const struct object *object,
                            const struct entry *const *entries, size_t count) {
    struct matches *found = ARENA_NEW(arena, struct matches, count);
    struct arena tables = {0};
    struct bucket *buckets = NULL, unfiled = {0};
    for (size_t i = 0; i < count; i++) {
        if (!entry_is_glob(entries[i]))
            continue;
        buckets = buckets ? buckets : ARENA_NEW(&tables, struct bucket, 1 << BUCKET_BITS);
        struct glob *glob = ARENA_NEW(&tables, struct glob, 1);
        *glob = (struct glob){entries[i], anchor_of(&tables, entries[i]), &found[i], 0, NULL};
        file_glob(buckets, &unfiled, glob);
    }
    for (uint32_t s = 1; buckets && s < object->symbol_count; s++) {
        if (!symbol_is_export(object, s) || symbol_is_linker_made(object, s))
            continue;
        struct arena scratch = {0};
        struct candidate_name name = {
            .arena = &scratch, .symbol = s, .stored = symbol_name(object, s)};
        try_globs(arena, &unfiled, &name);
        for (size_t at = 0, length = strlen(name.stored); at + GRAM <= length; at++)
            try_globs(arena, &buckets[bucket_at(name.stored + at)], &name);
        arena_release(&scratch);
    }
    arena_release(&tables);
    return found;
}
