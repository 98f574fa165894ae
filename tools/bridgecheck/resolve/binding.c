#include "resolve/binding.h"

#include "read/hash.h"
#include "read/relocation.h"
#include "read/symbol.h"
#include "resolve/join.h"

enum {
    PREFETCH_AHEAD = 8
};

enum import_kind {
    IMPORT_STRONG,
    IMPORT_WEAK,
    IMPORT_COPY, // a program defines the variables that it copies from its libraries
    IMPORT_OWN,  // a call of the object's own export, which an earlier definition takes over
};

// Small, as a torch extension has 50,000.
struct import {
    unsigned symbol : 29, kind : 2;
    bool thread_local : 1;
    uint32_t wanted; // its index in the join; until it is added there, its hash
};

// The imports of one object.
struct user {
    const struct loaded *loaded;
    LIST_OF(struct import);
};

// The loader looks up an object's own exports too. That fails only if its hash table is damaged,
// so only the target is checked for it.
static bool is_lost_export(const struct object *object, uint32_t symbol) {
    return symbol_is_export(object, symbol) &&
           ELF64_ST_BIND(object->symbols[symbol].st_info) == STB_GLOBAL &&
           !symbol_is_findable(object, symbol);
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

static bool is_watched(const struct closure *closure, const struct loaded *loaded) {
    return loaded == closure->target ||
           (loaded->stage->kind == STAGE_TARGET &&
            !platform_is_system_path(closure->search.platform, loaded->library.path));
}

// A weak definition is one of many equal ones, as an inline function's is.
static bool can_be_taken_over(const Elf64_Sym *symbol) {
    return symbol->st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) &&
           ELF64_ST_VISIBILITY(symbol->st_other) == STV_DEFAULT;
}

static void add_import(struct arena *arena, struct user *user, uint32_t symbol,
                       enum import_kind kind) {
    const Elf64_Sym *entry = &user->loaded->library.object->symbols[symbol];
    LIST_PUSH(arena, user,
              (struct import){symbol & 0x1fffffff, kind & 3,
                              ELF64_ST_TYPE(entry->st_info) == STT_TLS, 0});
}

static struct user collect_imports(struct arena *arena, const struct closure *closure,
                                   const struct loaded *by) {
    const struct object *object = by->library.object;
    struct user user = {by, ARENA_NEW(arena, struct import, object->imports_end), 0,
                        object->imports_end};
    bool watched = is_watched(closure, by);
    bool own_calls = watched && !object->is_program && !(object->flags & DF_SYMBOLIC);
    const bool *called = own_calls ? symbols_in_use(arena, object) : NULL;
    for (uint32_t s = 1; s < (watched ? object->symbol_count : object->imports_end); s++) {
        const Elf64_Sym *symbol = &object->symbols[s];
        unsigned binding = ELF64_ST_BIND(symbol->st_info);
        if (symbol->st_shndx == SHN_UNDEF) {
            if (binding == STB_GLOBAL || binding == STB_WEAK)
                add_import(arena, &user, s, binding == STB_WEAK ? IMPORT_WEAK : IMPORT_STRONG);
        } else if (by == closure->target && is_lost_export(object, s)) {
            add_import(arena, &user, s, IMPORT_STRONG);
        } else if (called && called[s] && can_be_taken_over(symbol)) {
            add_import(arena, &user, s, IMPORT_OWN);
        }
    }
    const struct machine_facts *facts = object->is_program ? machine_facts(object->machine) : NULL;
    for (struct relocation r = {0}; facts && relocation_next(object, &r);)
        if (r.type == facts->copy_relocation && r.symbol && r.symbol < object->symbol_count)
            add_import(arena, &user, r.symbol, IMPORT_COPY);
    return user;
}

// The names lie all over the string table, so each is fetched well before it is read.
static void ask_for_imports(struct join *join, struct user *user) {
    const struct object *object = user->loaded->library.object;
    for (size_t i = 0; i < user->count + PREFETCH_AHEAD; i++) {
        if (i + PREFETCH_AHEAD < user->count)
            __builtin_prefetch(symbol_name(object, user->items[i + PREFETCH_AHEAD].symbol));
        if (i < user->count) {
            user->items[i].wanted = hash_of_name(symbol_name(object, user->items[i].symbol));
            join_expect(join, user->items[i].wanted);
        }
        if (i < PREFETCH_AHEAD)
            continue;
        struct import *import = &user->items[i - PREFETCH_AHEAD];
        import->wanted =
            join_add(join, (struct wanted){.name = symbol_name(object, import->symbol),
                                           .version = symbol_version(object, import->symbol),
                                           .hash = import->wanted,
                                           .except = import->kind == IMPORT_COPY
                                                         ? (uint32_t)user->loaded->index + 1
                                                         : 0});
    }
}

static bool is_versionless(const struct closure *closure, const struct reference *reference) {
    if (reference->definer->library.object->symbol_versions)
        return false;
    const struct version *version =
        symbol_version(reference->by->library.object, reference->symbol);
    return version && version->file && closure_find(closure, version->file) == reference->definer;
}

// The list of the references that the loader would fail on or that bind by luck; else NULL.
static struct references *fault_list(const struct closure *closure, struct binding *binding,
                                     const struct reference *reference, bool weak) {
    const struct loaded *definer = reference->definer;
    if (!definer)
        return weak ? NULL : &binding->unbound;
    if (is_versionless(closure, reference))
        return &binding->versionless;
    if (!weak && !closure_serves_target(closure, definer) &&
        closure_serves_target(closure, reference->by) &&
        string_equal(definer->library.object->soname, "libc.so.6"))
        return &binding->unlinked;
    return NULL;
}

static void record_bound(struct arena *arena, struct binding *binding, struct import import,
                         struct reference reference, bool watched) {
    const struct object *user = reference.by->library.object;
    binding->bound += import.kind == IMPORT_STRONG || import.kind == IMPORT_COPY;
    if (import.thread_local)
        LIST_PUSH(arena, &binding->thread_local, reference);
    if (user->is_program && user->symbols[reference.symbol].st_value)
        LIST_PUSH(arena, &binding->pinned, reference);
    if (import.kind == IMPORT_OWN || (watched && import.kind == IMPORT_STRONG &&
                                      !closure_links(reference.by, reference.definer)))
        LIST_PUSH(arena, &binding->diverted, reference);
}

static void record_results(const struct closure *closure, const struct join *join,
                           const struct user *user, struct binding *binding) {
    struct arena *arena = closure->search.arena, scratch = {0};
    const struct loaded *by = user->loaded;
    const bool *used = NULL;
    bool watched = is_watched(closure, by);
    for (size_t i = 0; i < user->count; i++) {
        struct import import = user->items[i];
        if (i + PREFETCH_AHEAD < user->count)
            __builtin_prefetch(&join->wanted[user->items[i + PREFETCH_AHEAD].wanted].definer);
        const struct wanted *answer = &join->wanted[import.wanted];
        const struct loaded *definer =
            answer->definer ? closure->objects.items[answer->definer - 1] : NULL;
        struct reference reference = {by, import.symbol, definer, answer->definition};
        if (definer == by || (import.kind == IMPORT_OWN && !definer))
            continue;
        if (definer)
            record_bound(arena, binding, import, reference, watched);
        if (definer && answer->indirect && definer->stage == by->stage &&
            !closure_links(by, definer))
            LIST_PUSH(arena, &binding->indirect, reference);
        struct references *faults =
            fault_list(closure, binding, &reference, import.kind == IMPORT_WEAK);
        if (!faults || import.kind == IMPORT_OWN)
            continue;
        used = used ? used : symbols_in_use(&scratch, by->library.object);
        if (used[import.symbol])
            LIST_PUSH(arena, faults, reference);
    }
    arena_release(&scratch);
}

static void bind_stage(const struct closure *closure, const struct stage *stage,
                       struct binding *binding) {
    struct arena arena = {0};
    struct {
        LIST_OF(struct user);
    } users = {0};
    size_t imports = 0;
    for (size_t i = 0; i < stage->own.count; i++) {
        const struct loaded *loaded = stage->own.items[i];
        // The program is running already, and binds lazily.
        if (loaded->stage == stage && (stage->kind != STAGE_HOST || loaded == closure->target)) {
            LIST_PUSH(&arena, &users, collect_imports(&arena, closure, loaded));
            imports += users.items[users.count - 1].count;
        }
    }
    struct join join = join_begin(&arena, imports);
    for (size_t i = 0; i < users.count; i++)
        ask_for_imports(&join, &users.items[i]);
    join_answer(&join, &stage->lookup);
    for (size_t i = 0; i < users.count; i++)
        record_results(closure, &join, &users.items[i], binding);
    arena_release(&arena);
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
