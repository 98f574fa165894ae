#include "judge/checks.h"

#include "common/path.h"
#include "names/near_miss.h"
#include "read/symbol.h"
#include "read/version.h"
#include "resolve/python.h"

#include <fnmatch.h>

// What one object may lean on, through the libraries below it.
struct support {
    const struct loaded *object;
    struct strings provided;
    struct libraries present;
    bool incomplete; // a library is missing or bad
};

static struct support support_of(const struct closure *closure, const struct loaded *object) {
    struct arena *arena = closure->search.arena;
    struct support support = {.object = object};
    struct scope below = closure_below(closure, object);
    for (size_t i = 0; i < below.count; i++) {
        if (i)
            LIST_PUSH(arena, &support.present, below.items[i]->library);
        for (size_t n = 0; n < below.items[i]->needs.count; n++) {
            const struct need *need = &below.items[i]->needs.items[n];
            if (need->sighting.place.rule == RULE_PROVIDED)
                strings_add_once(arena, &support.provided, need->name);
            else if (!need->found)
                support.incomplete = true;
        }
    }
    return support;
}

// A driver's libraries have C interfaces with known prefixes. Of others, nothing is known.
static bool could_supply(const char *library, const char *symbol) {
    static const char *const interfaces[][2] = {
        {"libcuda.so*", "@(cu[A-Z]|cudbg|ixdrv)*"},
        {"libixml.so*", "@(nvml|ixml)*"},
        {"libnvidia-ml.so*", "nvml*"},
        {"libixthunk.so*", "!(_Z*|Py*|_Py*|ixb_*|cuinfer*|cuda*|__cuda*)"},
        {"libpython*", "@(Py|_Py|PY_)*"},
    };
    for (size_t i = 0; i < COUNT_OF(interfaces); i++)
        if (fnmatch(interfaces[i][0], path_name(library), 0) == 0)
            return fnmatch(interfaces[i][1], symbol, FNM_EXTMATCH) == 0;
    return !python_is_interpreter_symbol(symbol);
}

// A library at hand that has nearly this symbol is the one that was meant.
static bool was_meant_for_present(struct arena *arena, const struct support *support,
                                  const char *name) {
    struct entry entry = entry_of_symbol(name, NULL);
    return string_among(near_miss_find(arena, &entry, &support->present).cause,
                        "string-abi optional-type signature linkage");
}

static bool is_provided(struct arena *arena, const struct support *support, const char *name) {
    for (size_t i = 0; i < support->provided.count; i++)
        if (could_supply(support->provided.items[i], name))
            return !was_meant_for_present(arena, support, name);
    return false;
}

// Marks the extension modules and all that they need: only an interpreter ever loads those.
static const bool *find_python_objects(const struct closure *closure) {
    bool *marked = ARENA_NEW(closure->search.arena, bool, closure->objects.count);
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        bool tagged = python_tagged_minor(loaded->library.path);
        if (marked[i] || !(tagged || python_is_module(loaded->library)))
            continue;
        struct scope below = closure_below(closure, loaded);
        for (size_t b = 0; b < below.count; b++)
            marked[below.items[b]->index] = true;
    }
    return marked;
}

// A versioned reference names its library. NULL if check_versions reports it.
static struct references *list_for_versioned(const struct closure *closure, struct triage *triage,
                                             const struct support *support,
                                             const struct version *version) {
    const struct loaded *library = closure_find(closure, version->file);
    if (!library)
        return strings_contain(&support->provided, version->file) ? &triage->provided
               : support->incomplete                              ? &triage->blocked
                                                                  : &triage->undefined;
    const struct object *object = library->library.object;
    bool lacks_version = object->defines_versions && !version_is_defined(object, version->name);
    return lacks_version && !version->weak ? NULL : &triage->undefined;
}

struct triage triage_references(const struct closure *closure, const struct binding *binding) {
    struct arena *arena = closure->search.arena;
    struct triage triage = {0};
    struct support support = {0};
    bool assumes_python = binding->unbound.count && !closure->program;
    const bool *python_objects = assumes_python ? find_python_objects(closure) : NULL;
    for (size_t i = 0; i < binding->unbound.count; i++) {
        struct reference reference = binding->unbound.items[i];
        const struct object *object = reference.by->library.object;
        const char *name = symbol_name(object, reference.symbol);
        const struct version *version = symbol_version(object, reference.symbol);
        if (support.object != reference.by)
            support = support_of(closure, reference.by);
        struct references *list = support.incomplete ? &triage.blocked : &triage.undefined;
        if (version && version->file)
            list = list_for_versioned(closure, &triage, &support, version);
        else if (python_objects && python_objects[reference.by->index] &&
                 python_is_interpreter_symbol(name))
            list = &triage.python;
        else if (is_provided(arena, &support, name))
            list = &triage.provided;
        if (list)
            LIST_PUSH(arena, list, reference);
    }
    return triage;
}
