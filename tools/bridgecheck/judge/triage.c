#include "judge/checks.h"

#include "common/path.h"
#include "names/lore.h"
#include "read/symbol.h"
#include "read/version.h"
#include "resolve/extension.h"
#include "resolve/python.h"

enum {
    MAX_HOLDERS = 64
};

// The libraries below one object, which are all that it may count on.
struct support {
    const struct loaded *object;
    struct strings provided, missing; // `missing` holds the bad ones too
    struct libraries present;
    bool has_torch; // one of torch's libraries is present
};

static struct support support_of(const struct closure *closure, const struct loaded *object) {
    struct arena *arena = closure->search.arena;
    struct support support = {.object = object};
    struct scope below = closure_below(closure, object);
    struct map seen = {0};
    for (size_t i = 0; i < below.count; i++) {
        if (i)
            LIST_PUSH(arena, &support.present, below.items[i]->library);
        for (size_t n = 0; n < below.items[i]->needs.count; n++) {
            const struct need *need = &below.items[i]->needs.items[n];
            if (map_add(arena, &seen, need->name, need) != need)
                continue;
            support.has_torch |= need->found && lore_library_has(need->name, LORE_TORCH);
            if (!need->found)
                strings_add(arena,
                            need->sighting.place.rule == RULE_PROVIDED ? &support.provided
                                                                       : &support.missing,
                            need->name);
        }
    }
    return support;
}

// How well an absent library fits a symbol, from worst to best.
enum fit {
    FIT_NOT,
    FIT_UNLIKELY, // the library's usual names are known, and this is none of them
    FIT_MAYBE,
    FIT_BY_NAME,
};

static enum fit fit_of(struct arena *arena, const struct support *support, const char *library,
                       const char *symbol) {
    const struct lore *lore = lore_of_library(library);
    if (lore && lore_lists_symbol(lore, symbol))
        return FIT_BY_NAME;
    if ((lore && (lore->traits & LORE_CLOSED)) || python_is_interpreter_symbol(symbol))
        return FIT_NOT;
    if (support->has_torch && lore_symbol_has(symbol, LORE_TORCH))
        return FIT_NOT;
    if (lore && lore->symbols)
        return FIT_UNLIKELY;
    const char *stem = path_name(library);
    stem += string_starts(stem, "lib") ? strlen("lib") : 0;
    stem = arena_copy(arena, stem, strcspn(stem, ".-"));
    return strlen(stem) > 2 && strcasestr(symbol, stem) ? FIT_BY_NAME : FIT_MAYBE;
}

// The absent library that is likeliest to define the symbol; NULL if none can.
static const char *likeliest_holder(struct arena *arena, const struct support *support,
                                    const struct strings *absent, const char *symbol) {
    const char *holder = NULL;
    enum fit best = FIT_NOT;
    for (size_t i = 0; i < absent->count && i < MAX_HOLDERS && best != FIT_BY_NAME; i++) {
        enum fit fit = fit_of(arena, support, absent->items[i], symbol);
        if (fit > best) {
            best = fit;
            holder = absent->items[i];
        }
    }
    return holder;
}

// If a present library has nearly this symbol, the symbol was meant to come from it.
static bool was_meant_for_present(struct arena *arena, const struct support *support,
                                  const char *name) {
    struct entry entry = entry_of_symbol(name, NULL);
    return string_among(
        near_miss_find(arena, &entry, &support->present).cause,
        "string-abi optional-type signature linkage mangling standard-library inline-namespace");
}

// Marks the extension modules and all that they need: only an interpreter ever loads those.
static const bool *find_python_objects(const struct closure *closure) {
    bool *marked = ARENA_NEW(closure->search.arena, bool, closure->objects.count);
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        bool hosted = loaded == closure->target
                          ? closure->torch.package || extension_is_target(closure)
                          : !marked[i] && extension_is_meant(loaded->library);
        if (!hosted && !python_tagged_minor(loaded->library.path))
            continue;
        struct scope below = closure_below(closure, loaded);
        for (size_t b = 0; b < below.count; b++)
            marked[below.items[b]->index] = true;
    }
    return marked;
}

// `library` is NULL if no missing one can define the symbol.
static struct references *list_blocked_by(struct arena *arena, struct triage *triage,
                                          const char *library) {
    if (!library)
        return &triage->undefined;
    struct references *list = map_get(&triage->blocked, library);
    return list ? list
                : map_add(arena, &triage->blocked, library, ARENA_NEW(arena, struct references, 1));
}

// A versioned reference names its library. NULL if check_versions reports it.
static struct references *list_for_versioned(const struct closure *closure, struct triage *triage,
                                             const struct support *support,
                                             const struct version *version) {
    const struct loaded *library = closure_find(closure, version->file);
    if (!library && strings_contain(&support->provided, version->file))
        return &triage->provided;
    if (!library)
        return list_blocked_by(closure->search.arena, triage,
                               strings_contain(&support->missing, version->file) ? version->file
                                                                                 : NULL);
    const struct object *object = library->library.object;
    bool lacks_version = object->defines_versions && !version_is_defined(object, version->name);
    return lacks_version && !version->weak ? NULL : &triage->undefined;
}

static struct references *list_for_unversioned(struct arena *arena, struct triage *triage,
                                               const struct support *support, const char *name) {
    if (likeliest_holder(arena, support, &support->provided, name) &&
        !was_meant_for_present(arena, support, name))
        return &triage->provided;
    return list_blocked_by(arena, triage,
                           likeliest_holder(arena, support, &support->missing, name));
}

struct triage triage_references(const struct closure *closure, const struct binding *binding) {
    struct arena *arena = closure->search.arena;
    struct triage triage = {0};
    struct support support = {0};
    const bool *python_objects = NULL;
    for (size_t i = 0; i < binding->unbound.count; i++) {
        struct reference reference = binding->unbound.items[i];
        const struct object *object = reference.by->library.object;
        const char *name = symbol_name(object, reference.symbol);
        const struct version *version = symbol_version(object, reference.symbol);
        bool of_python = !closure->program && python_is_interpreter_symbol(name);
        if (of_python && !python_objects)
            python_objects = find_python_objects(closure);
        bool versioned = version && version->file;
        if (!versioned && of_python && python_objects[reference.by->index]) {
            LIST_PUSH(arena, &triage.python, reference);
            continue;
        }
        if (support.object != reference.by)
            support = support_of(closure, reference.by);
        struct references *list = versioned
                                      ? list_for_versioned(closure, &triage, &support, version)
                                      : list_for_unversioned(arena, &triage, &support, name);
        if (list)
            LIST_PUSH(arena, list, reference);
    }
    return triage;
}
