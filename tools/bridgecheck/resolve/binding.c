// Looking each import up in each library would cost imports x libraries. Instead all imports go
// into one table by hash, and each library's stored hashes are run past it once.
#include "resolve/binding.h"

#include "read/hash.h"
#include "read/relocation.h"
#include "read/symbol.h"

struct import {
    struct reference reference;
    uint32_t hash;
    uint32_t next; // the next open import of this hash, counting from 1
};

struct slot {
    uint32_t key;   // the hash with its lowest bit set, which .gnu.hash uses for itself
    uint32_t first; // counting from 1
    uint32_t tried; // the last library that was asked, counting from 1
};

struct join {
    struct arena arena;
    struct {
        LIST_OF(struct import);
    } imports;
    struct slot *slots;
    unsigned slot_shift;
    uint64_t *filter; // one bit for each key; it fits the cache where the slots do not
    unsigned filter_shift;
    size_t open;
};

static void add_import(struct join *join, const struct loaded *by, uint32_t symbol) {
    uint32_t hash = hash_of_name(symbol_name(by->library.object, symbol));
    LIST_PUSH(&join->arena, &join->imports, (struct import){{by, symbol, NULL}, hash, 0});
}

static void collect_imports(struct join *join, const struct loaded *by) {
    const struct object *object = by->library.object;
    for (uint32_t s = 1; s < object->symbol_count; s++)
        if (object->symbols[s].st_shndx == SHN_UNDEF &&
            ELF64_ST_BIND(object->symbols[s].st_info) == STB_GLOBAL)
            add_import(join, by, s);
    // A program defines the variables that it copies from its libraries.
    const struct machine_facts *facts = machine_facts(object->machine);
    for (struct relocation r = {0}; object->is_program && facts && relocation_next(object, &r);)
        if (r.type == facts->copy_relocation && r.symbol && r.symbol < object->symbol_count)
            add_import(join, by, r.symbol);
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
    while (bits < 28 && ((size_t)1 << bits) < join->imports.count + join->imports.count / 3 + 1)
        bits++;
    if (join->imports.count >> bits)
        arena_exhausted();
    join->slot_shift = 32 - bits;
    join->filter_shift = 32 - bits - 3;
    join->slots = ARENA_NEW(&join->arena, struct slot, (size_t)1 << bits);
    join->filter = ARENA_NEW(&join->arena, uint64_t, (size_t)1 << (bits - 3));
    for (uint32_t i = 0; i < join->imports.count; i++) {
        uint32_t key = join->imports.items[i].hash | 1, bit = spread(key) >> join->filter_shift;
        struct slot *slot = slot_of(join, key);
        join->imports.items[i].next = slot->first;
        *slot = (struct slot){key, i + 1, 0};
        join->filter[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    join->open = join->imports.count;
}

// The equal hash is only a hint: the real lookup decides, so a damaged table fails here too.
static void offer(struct join *join, struct slot *slot, const struct loaded *definer) {
    if (slot->tried == definer->index + 1)
        return;
    slot->tried = (uint32_t)definer->index + 1;
    for (uint32_t *link = &slot->first; *link;) {
        struct import *import = &join->imports.items[*link - 1];
        const struct object *user = import->reference.by->library.object;
        uint32_t symbol = import->reference.symbol;
        if (import->reference.by != definer &&
            symbol_resolve(definer->library.object, symbol_name(user, symbol), import->hash,
                           symbol_version(user, symbol))) {
            import->reference.definer = definer;
            join->open--;
            *link = import->next;
        } else {
            link = &import->next;
        }
    }
}

static void join_library(struct join *join, const struct loaded *definer) {
    const struct object *object = definer->library.object;
    const struct hash_table *table = &object->hash;
    for (uint32_t s = table->first; s < table->end; s++) {
        uint32_t key = 1 | (table->gnu ? table->chain[s - table->first]
                                       : hash_of_name(symbol_name(object, s)));
        uint32_t bit = spread(key) >> join->filter_shift;
        if (join->filter[bit / 64] >> bit % 64 & 1)
            offer(join, slot_of(join, key), definer);
    }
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
    for (size_t i = 0; i < join->imports.count; i++) {
        const struct reference *reference = &join->imports.items[i].reference;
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
    struct join join = {0};
    for (size_t i = 0; i < stage->own.count; i++) {
        const struct loaded *loaded = stage->own.items[i];
        // The program is running already, and binds lazily.
        if (loaded->stage == stage && (stage->kind != STAGE_HOST || loaded == closure->target))
            collect_imports(&join, loaded);
    }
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
