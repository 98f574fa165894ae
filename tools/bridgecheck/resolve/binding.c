// Looking each import up in each library would cost imports x libraries. Instead all imports go
// into one table by hash, and each library's stored hashes are run past it once.
#include "resolve/binding.h"

#include "read/hash.h"
#include "read/relocation.h"
#include "read/symbol.h"

enum {
    PREFETCH_AHEAD = 8,
    BATCH = 32
};

// Small, as a torch extension has 50,000. Objects are named by their index in the closure.
struct import {
    uint32_t by, symbol, hash;
    uint32_t definer; // counting from 1
    uint32_t next;    // the next open import of this hash, counting from 1
};

struct slot {
    uint32_t key;   // the hash with its lowest bit set, which .gnu.hash uses for itself
    uint32_t first; // counting from 1
    uint32_t tried; // the last library that was asked, counting from 1
};

struct join {
    struct arena arena;
    const struct scope *objects;
    struct import *imports;
    size_t count;
    struct slot *slots;
    unsigned slot_shift;
    uint64_t *filter; // one bit for each key; it fits the cache where the slots do not
    unsigned filter_shift;
    size_t open;
};

static const struct object *object_at(const struct join *join, uint32_t index) {
    return join->objects->items[index]->library.object;
}

static const char *import_name(const struct join *join, const struct import *import) {
    return symbol_name(object_at(join, import->by), import->symbol);
}

// The loader looks up an object's own exports too. That fails only if its hash table is damaged,
// so only the target is checked for it.
static bool is_lost_export(const struct object *object, uint32_t symbol) {
    return symbol_is_export(object, symbol) &&
           ELF64_ST_BIND(object->symbols[symbol].st_info) == STB_GLOBAL &&
           !symbol_is_findable(object, symbol);
}

static void collect_imports(struct join *join, const struct loaded *by, bool is_target) {
    const struct object *object = by->library.object;
    struct import *next = join->imports + join->count, *end = next + object->symbol_count;
    for (uint32_t s = 1; s < object->symbol_count; s++)
        if (object->symbols[s].st_shndx == SHN_UNDEF
                ? ELF64_ST_BIND(object->symbols[s].st_info) == STB_GLOBAL
                : is_target && is_lost_export(object, s))
            *next++ = (struct import){.by = (uint32_t)by->index, .symbol = s};
    // A program defines the variables that it copies from its libraries.
    const struct machine_facts *facts = object->is_program ? machine_facts(object->machine) : NULL;
    for (struct relocation r = {0}; facts && next < end && relocation_next(object, &r);)
        if (r.type == facts->copy_relocation && r.symbol && r.symbol < object->symbol_count)
            *next++ = (struct import){.by = (uint32_t)by->index, .symbol = r.symbol};
    struct import *first = join->imports + join->count;
    for (struct import *import = first; import < next; import++) {
        if (next - import > PREFETCH_AHEAD)
            __builtin_prefetch(symbol_name(object, import[PREFETCH_AHEAD].symbol));
        import->hash = hash_of_name(symbol_name(object, import->symbol));
    }
    join->count += (size_t)(next - first);
}

static uint32_t spread(uint32_t key) {
    return key * 0x9e3779b1U;
}

static struct slot *slot_of(const struct join *join, uint32_t key) {
    uint32_t mask = UINT32_MAX >> join->slot_shift;
    for (uint32_t at = spread(key) >> join->slot_shift;; at = (at + 1) & mask)
        if (!join->slots[at].key || join->slots[at].key == key)
            return &join->slots[at];
}

static void build_table(struct join *join) {
    unsigned bits = 4;
    while (bits < 28 && ((size_t)1 << bits) < join->count + join->count / 3 + 1)
        bits++;
    if (join->count >> bits)
        arena_exhausted();
    join->slot_shift = 32 - bits;
    join->filter_shift = 32 - bits - 3;
    join->slots = ARENA_NEW(&join->arena, struct slot, (size_t)1 << bits);
    join->filter = ARENA_NEW(&join->arena, uint64_t, (size_t)1 << (bits - 3));
    for (uint32_t i = 0; i < join->count; i++) {
        if (i + PREFETCH_AHEAD < join->count)
            __builtin_prefetch(&join->slots[spread(join->imports[i + PREFETCH_AHEAD].hash | 1) >>
                                            join->slot_shift]);
        uint32_t key = join->imports[i].hash | 1, bit = spread(key) >> join->filter_shift;
        struct slot *slot = slot_of(join, key);
        join->imports[i].next = slot->first;
        *slot = (struct slot){key, i + 1, 0};
        join->filter[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    join->open = join->count;
}

// The equal hash is only a hint: the real lookup decides, so a damaged table fails here too.
static void offer(struct join *join, struct slot *slot, const struct loaded *definer) {
    uint32_t number = (uint32_t)definer->index + 1;
    if (slot->tried == number)
        return;
    slot->tried = number;
    for (uint32_t *link = &slot->first; *link;) {
        struct import *import = &join->imports[*link - 1];
        if (import->next)
            __builtin_prefetch(&join->imports[import->next - 1]);
        if (import->by != definer->index &&
            symbol_resolve(definer->library.object, import_name(join, import), import->hash,
                           symbol_version(object_at(join, import->by), import->symbol))) {
            import->definer = number;
            join->open--;
            *link = import->next;
        } else {
            link = &import->next;
        }
    }
}

struct hint {
    uint32_t key, symbol;
    struct slot *slot;
};

// Each lookup is a chain of cache misses. Taking a batch one step at a time overlaps them.
static void offer_batch(struct join *join, struct hint *hints, size_t count,
                        const struct loaded *definer) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        hints[i].slot = slot_of(join, hints[i].key);
        if (!hints[i].slot->first)
            continue;
        __builtin_prefetch(&join->imports[hints[i].slot->first - 1]);
        __builtin_prefetch(&definer->library.object->symbols[hints[i].symbol]);
        hints[kept++] = hints[i];
    }
    for (size_t i = 0; i < kept; i++) {
        __builtin_prefetch(symbol_name(definer->library.object, hints[i].symbol));
        __builtin_prefetch(import_name(join, &join->imports[hints[i].slot->first - 1]));
    }
    for (size_t i = 0; i < kept; i++)
        offer(join, hints[i].slot, definer);
}

static void join_library(struct join *join, const struct loaded *definer) {
    const struct object *object = definer->library.object;
    const struct hash_table *table = &object->hash;
    struct hint hints[BATCH];
    size_t count = 0;
    for (uint32_t s = table->first; s < table->end; s++) {
        uint32_t key = 1 | (table->gnu ? table->chain[s - table->first]
                                       : hash_of_name(symbol_name(object, s)));
        uint32_t bit = spread(key) >> join->filter_shift;
        hints[count] = (struct hint){key, s, NULL};
        count += join->filter[bit / 64] >> bit % 64 & 1;
        if (count == BATCH) {
            offer_batch(join, hints, count, definer);
            count = 0;
        }
    }
    offer_batch(join, hints, count, definer);
}

// The loader looks up only what a relocation names. MIPS binds its GOT without relocations.
static const bool *symbols_in_use(struct arena *arena, const struct object *object) {
    bool *used = ARENA_NEW(arena, bool, object->symbol_count);
    memset(used, object->machine.number == EM_MIPS, object->symbol_count);
    for (struct relocation r = {0}; relocation_next(object, &r);)
        if (r.type && r.symbol < object->symbol_count)
            used[r.symbol] = true;
    return used;
}

static struct references *list_for(const struct closure *closure, struct binding *binding,
                                   const struct reference *reference) {
    const struct object *user = reference->by->library.object;
    const struct loaded *definer = reference->definer;
    if (!definer)
        return &binding->unbound;
    if (!definer->library.object->symbol_versions) {
        const struct version *version = symbol_version(user, reference->symbol);
        if (version && version->file && closure_find(closure, version->file) == definer)
            return &binding->versionless;
    }
    if (!closure_serves_target(closure, definer) && closure_serves_target(closure, reference->by) &&
        string_equal(definer->library.object->soname, "libc.so.6"))
        return &binding->unlinked;
    bool thread_local = ELF64_ST_TYPE(user->symbols[reference->symbol].st_info) == STT_TLS;
    return thread_local ? &binding->thread_local : NULL;
}

static void record_results(const struct closure *closure, struct join *join,
                           struct binding *binding) {
    const struct loaded *scanned = NULL;
    const bool *used = NULL;
    for (size_t i = 0; i < join->count; i++) {
        struct import import = join->imports[i];
        const struct reference *reference =
            &(struct reference){join->objects->items[import.by], import.symbol,
                                import.definer ? join->objects->items[import.definer - 1] : NULL};
        struct references *list = list_for(closure, binding, reference);
        binding->bound += reference->definer != NULL;
        if (!list)
            continue;
        if (list != &binding->thread_local && (!used || scanned != reference->by)) {
            scanned = reference->by;
            used = symbols_in_use(&join->arena, scanned->library.object);
        }
        if (list == &binding->thread_local || used[reference->symbol])
            LIST_PUSH(closure->search.arena, list, *reference);
    }
}

static void bind_stage(const struct closure *closure, const struct stage *stage,
                       struct binding *binding) {
    struct join join = {.objects = &closure->objects};
    struct scope users = {0};
    size_t symbols = 0;
    for (size_t i = 0; i < stage->own.count; i++) {
        struct loaded *loaded = stage->own.items[i];
        // The program is running already, and binds lazily.
        if (loaded->stage == stage && (stage->kind != STAGE_HOST || loaded == closure->target)) {
            LIST_PUSH(&join.arena, &users, loaded);
            symbols += loaded->library.object->symbol_count;
        }
    }
    join.imports = ARENA_NEW(&join.arena, struct import, symbols); // only what is used is touched
    for (size_t i = 0; i < users.count; i++)
        collect_imports(&join, users.items[i], users.items[i] == closure->target);
    build_table(&join);
    for (size_t i = 0; i < stage->lookup.count && join.open; i++)
        join_library(&join, stage->lookup.items[i]);
    record_results(closure, &join, binding);
    arena_release(&join.arena);
}

struct binding binding_resolve(const struct closure *closure) {
    struct binding binding = {0};
    for (size_t i = 0; i < closure->stages.count; i++)
        bind_stage(closure, closure->stages.items[i], &binding);
    return binding;
}

struct strings binding_names(struct arena *arena, const struct references *references) {
    struct strings names = {0};
    struct map seen = {0};
    for (size_t i = 0; i < references->count; i++) {
        const struct reference *reference = &references->items[i];
        const char *name = symbol_name(reference->by->library.object, reference->symbol);
        if (map_add(arena, &seen, name, reference) == reference)
            strings_add(arena, &names, name);
    }
    return names;
}
