#include "judge/explain.h"

#include "common/path.h"
#include "judge/miss.h"
#include "judge/neighbours.h"
#include "judge/shadows.h"
#include "names/demangle.h"
#include "names/inline_namespace.h"
#include "names/lore.h"
#include "read/hash.h"
#include "read/symbol.h"
#include "resolve/python.h"

// Reading the folders around an object is slow, so only the first few objects get that.
enum {
    MAX_SURVEYS = 32
};

struct shadow {
    const struct need *need;
    struct library copy;
    bool would_do; // the object would load if this copy were found first
};

// Where to look for the cause of one object's undefined symbols.
struct surroundings {
    const struct closure *closure;
    const struct loaded *object;
    struct libraries direct; // the object, what it names, and --host
    struct libraries scope;  // those, then all else that it can see
    struct libraries unlinked;
    struct {
        LIST_OF(struct shadow);
    } shadows;
    // So much is undefined that a whole library or host program is lacking. A guess from one
    // symbol's name would then mislead.
    bool lacks_much;
    struct map releases; // from an inline namespace to its struct near_miss
};

struct entry explain_wanted(struct reference reference) {
    const struct object *object = reference.by->library.object;
    return entry_of_symbol(symbol_name(object, reference.symbol),
                           symbol_version_name(object, reference.symbol));
}

static bool would_define(const struct object *library, struct reference reference) {
    const struct object *user = reference.by->library.object;
    const char *name = symbol_name(user, reference.symbol);
    return library != user && symbol_resolve(library, name, hash_of_name(name),
                                             symbol_version(user, reference.symbol));
}

static const struct library *unlinked_definer(const struct surroundings *around,
                                              struct reference reference) {
    const struct object *user = reference.by->library.object;
    const char *name = symbol_name(user, reference.symbol);
    uint32_t hash = hash_of_name(name);
    for (size_t i = 0; i < around->unlinked.count; i++) {
        const struct library *library = &around->unlinked.items[i];
        // Another copy or release of a library that is loaded cannot be linked beside it.
        if (library->object != user &&
            symbol_resolve(library->object, name, hash, symbol_version(user, reference.symbol)) &&
            !closure_other_release(around->closure, library->path, library->object))
            return library;
    }
    return NULL;
}

// The first shadow that defines the symbol, with those that would do ahead of the rest; or NULL.
static const struct shadow *shadow_definer(const struct surroundings *around,
                                           struct reference reference) {
    const struct shadow *best = NULL;
    for (size_t i = 0; i < around->shadows.count; i++) {
        const struct shadow *shadow = &around->shadows.items[i];
        if ((!best || shadow->would_do > best->would_do) &&
            would_define(shadow->copy.object, reference))
            best = shadow;
    }
    return best;
}

static void find_shadows(struct surroundings *around, const struct references *undefined) {
    const struct closure *closure = around->closure;
    for (size_t n = 0; n < around->object->needs.count; n++) {
        const struct need *need = &around->object->needs.items[n];
        struct libraries copies = need->found ? shadows_of(closure, need) : (struct libraries){0};
        // An imported torch cannot be swapped by changing a search path.
        bool fixed = copies.count && need->found->stage->kind == STAGE_TORCH &&
                     lore_library_has(need->name, LORE_TORCH);
        for (size_t i = 0; i < copies.count; i++)
            LIST_PUSH(closure->search.arena, &around->shadows,
                      (struct shadow){need, copies.items[i],
                                      !fixed && shadow_can_replace(closure, need->found,
                                                                   copies.items[i].object)});
    }
    bool all_defined = true;
    for (size_t i = 0; around->shadows.count && all_defined && i < undefined->count; i++) {
        const struct shadow *shadow = shadow_definer(around, undefined->items[i]);
        all_defined = (shadow && shadow->would_do) || unlinked_definer(around, undefined->items[i]);
    }
    for (size_t i = 0; i < around->shadows.count; i++)
        around->shadows.items[i].would_do &= all_defined;
}

// `undefined` holds the references of one object.
static struct surroundings survey(const struct closure *closure, const struct references *undefined,
                                  bool with_folders) {
    struct arena *arena = closure->search.arena;
    const struct loaded *object = undefined->items[0].by;
    struct surroundings around = {.closure = closure, .object = object};
    size_t members = 0;
    for (size_t i = 0; i < undefined->count; i++)
        members += !string_starts(explain_wanted(undefined->items[i]).name, "_ZT");
    around.lacks_much = members > MISS_MAX_SUGGESTIONS;
    if (with_folders) {
        around.unlinked = neighbours_of(closure, object);
        find_shadows(&around, undefined);
    }
    bool *listed = ARENA_NEW(arena, bool, closure->objects.count);
    for (size_t i = 0; i <= object->needs.count; i++) {
        const struct loaded *next = i < object->needs.count ? object->needs.items[i].found : object;
        if (next && !listed[next->index]) {
            listed[next->index] = true;
            LIST_PUSH(arena, &around.direct, next->library);
            LIST_PUSH(arena, &around.scope, next->library);
        }
    }
    if (closure->system->host.object && closure->program && !listed[closure->program->index])
        LIST_PUSH(arena, &around.direct, closure->program->library);
    const struct scope *lookup = &object->stage->lookup;
    for (size_t i = 0; i < lookup->count; i++)
        if (!listed[lookup->items[i]->index])
            LIST_PUSH(arena, &around.scope, lookup->items[i]->library);
    return around;
}

static struct near_miss blame_interpreter(const struct closure *closure) {
    const struct interpreter *python = closure->system->python;
    if (!python || !closure->program)
        return (struct near_miss){"absent", NULL, NULL,
                                  "it is Python's, and this file is no extension module",
                                  "pass --python EXE if only Python loads it; else link libpython"};
    return (struct near_miss){
        "absent", python->path, NULL,
        arena_printf(closure->search.arena, "%s does not have it", python->path),
        "build against the headers of this interpreter, or run the one that it was built for"};
}

const char *explain_newer_libc(const struct closure *closure, const char *needed) {
    int minor = closure->search.platform->glibc_minor;
    return arena_printf(
        closure->search.arena,
        "build all of it against glibc %s or older, or run it on a system with %s",
        minor ? arena_printf(closure->search.arena, "2.%d", minor) : "as old as this", needed);
}

static struct near_miss blame_by_lore(const struct surroundings *around, const char *name) {
    struct arena *arena = around->closure->search.arena;
    const struct lore *lore = lore_explaining(name);
    for (size_t i = 0; lore && i < around->scope.count; i++)
        if (lore_lists_library(lore, around->scope.items[i].path))
            lore = NULL;
    if (!lore || (around->closure->program && string_equal(lore->cause, "host")))
        return (struct near_miss){0};
    if (!lore->glibc_minor)
        return (struct near_miss){lore->cause, NULL, NULL, lore->reason, lore->fix};
    if (around->closure->search.platform->glibc_minor >= lore->glibc_minor ||
        (around->lacks_much && *name != '_'))
        return (struct near_miss){0};
    const char *needed = arena_printf(arena, "glibc 2.%d", lore->glibc_minor);
    return (struct near_miss){
        lore->cause, NULL, NULL,
        arena_printf(arena, "it came with %s, so a part of the file was compiled against that",
                     needed),
        explain_newer_libc(around->closure, needed)};
}

// The libraries hold the wanted namespace only as another release has it.
static struct near_miss find_other_release(const struct surroundings *around,
                                           struct release_scope wanted) {
    struct arena *arena = around->closure->search.arena;
    struct near_miss miss = {0};
    for (size_t i = 0; i < around->scope.count; i++) {
        struct library library = around->scope.items[i];
        const struct object *object = library.object;
        for (uint32_t s = 1; object != around->object->library.object && s < object->symbol_count;
             s++) {
            struct release_scope offered = inline_namespace_of(symbol_name(object, s));
            if (!inline_namespace_same_library(wanted, offered) || !symbol_is_export(object, s) ||
                ELF64_ST_BIND(object->symbols[s].st_info) != STB_GLOBAL)
                continue;
            if (key_equal(wanted.inner, offered.inner))
                return (struct near_miss){0};
            if (!miss.cause)
                miss = (struct near_miss){
                    "inline-namespace", library.path, NULL,
                    arena_printf(arena, "it is of the release %.*s, and %s of %.*s",
                                 (int)wanted.inner.length, wanted.inner.text,
                                 path_name(library.path), (int)offered.inner.length,
                                 offered.inner.text),
                    "compile against the headers of the release that is loaded"};
        }
    }
    return miss;
}

static struct near_miss blame_release(struct surroundings *around, const char *name) {
    struct arena *arena = around->closure->search.arena;
    struct release_scope wanted = inline_namespace_of(name);
    if (!wanted.inner.length)
        return (struct near_miss){0};
    const char *key = arena_printf(arena, "%.*s%.*s", (int)wanted.outer.length, wanted.outer.text,
                                   (int)wanted.inner.length, wanted.inner.text);
    struct near_miss *miss = map_get(&around->releases, key);
    if (!miss) {
        miss = map_add(arena, &around->releases, key, ARENA_NEW(arena, struct near_miss, 1));
        *miss = find_other_release(around, wanted);
    }
    return *miss;
}

// A class's vtable and typeinfo are emitted together, beside its first virtual function that is
// not inline.
static struct near_miss blame_class(const struct surroundings *around, const char *name) {
    struct arena *arena = around->closure->search.arena;
    if (!string_starts(name, "_ZT") || !name[3] || !strchr("VITS", name[3]))
        return (struct near_miss){0};
    const char *vtable = arena_printf(arena, "_ZTV%s", name + strlen("_ZTV"));
    for (size_t i = 0; strchr("IS", name[3]) && i < around->scope.count; i++) {
        struct library library = around->scope.items[i];
        if (symbol_find(library.object, vtable, NULL))
            return (struct near_miss){
                "no-rtti", library.path, demangle(arena, vtable),
                arena_printf(arena, "%s has the class, but was built without RTTI",
                             path_name(library.path)),
                "compile with -fno-rtti, as that library was, or build it with RTTI"};
    }
    if (around->lacks_much)
        return (struct near_miss){0};
    return (struct near_miss){
        "key-function", NULL, NULL,
        "nothing defines the class's first virtual function that is not inline",
        "define each virtual function or make it pure, or link the file that defines them"};
}

// A function that only returns a string has a tag under libstdc++ and none under libc++, which
// looks like the old string ABI.
static void tell_libcxx_from_string_abi(const struct surroundings *around, struct near_miss *miss) {
    for (size_t i = 0; string_equal(miss->cause, "string-abi") && i < around->scope.count; i++) {
        struct library library = around->scope.items[i];
        if (library.path == miss->library &&
            object_needs(library.object, "libc++.so") !=
                object_needs(around->object->library.object, "libc++.so"))
            *miss = (struct near_miss){"standard-library", miss->library, miss->offered,
                                       "one side uses libc++, the other libstdc++",
                                       "compile both with the same -stdlib"};
    }
}

static struct near_miss explain_absence_in_scope(struct surroundings *around,
                                                 const struct entry *wanted) {
    struct near_miss near = near_miss_find(around->closure->search.arena, wanted, &around->scope);
    tell_libcxx_from_string_abi(around, &near);
    if (!string_among(near.cause, "absent namespace"))
        return near;
    struct near_miss better = blame_release(around, wanted->name);
    if (!better.cause)
        better = blame_class(around, wanted->name);
    return better.cause ? better : near;
}

static struct near_miss explain_reference(struct surroundings *around, struct reference reference) {
    struct arena *arena = around->closure->search.arena;
    struct entry wanted = explain_wanted(reference);
    struct near_miss known = blame_by_lore(around, wanted.name);
    if (python_is_interpreter_symbol(wanted.name))
        return known.cause && around->closure->program ? known : blame_interpreter(around->closure);
    struct near_miss hidden = near_miss_unexported(arena, &wanted, &around->direct, false);
    if (hidden.cause)
        return hidden;
    const struct library *unlinked = unlinked_definer(around, reference);
    if (unlinked)
        return (struct near_miss){
            "not-linked", unlinked->path, NULL,
            arena_printf(arena, "%s has it, but is not linked", unlinked->path),
            string_equal(known.cause, "not-linked")
                ? known.fix
                : arena_printf(arena, "link %s with %s, named after the files that use it",
                               path_name(around->object->library.path), path_name(unlinked->path))};
    return known.cause ? known : explain_absence_in_scope(around, &wanted);
}

static struct miss explain_miss(struct surroundings *around, struct reference reference,
                                bool suggest) {
    struct arena *arena = around->closure->search.arena;
    const struct shadow *shadow = shadow_definer(around, reference);
    if (shadow && shadow->would_do)
        return (struct miss){.reference = reference,
                             .near = shadow_explain(around->closure, shadow->need, shadow->copy)};
    struct miss miss = {.reference = reference,
                        .near = explain_reference(around, reference),
                        .other_copy = shadow ? shadow->copy.path : NULL};
    struct entry wanted = explain_wanted(reference);
    if (shadow && string_equal(miss.near.cause, "absent"))
        miss.near.reason =
            arena_printf(arena, "only another release of %s has it", path_name(shadow->need->name));
    else if (suggest && !python_is_interpreter_symbol(wanted.name))
        near_miss_suggest(arena, &wanted, &around->direct, &miss.near);
    return miss;
}

// A plug-in takes many names from its host, and only a few of them are known to be that host's.
static void blame_host_for_the_rest(struct miss *misses, size_t count) {
    size_t known = 0;
    while (known < count && !string_equal(misses[known].near.cause, "host"))
        known++;
    for (size_t i = 0; known < count && i < count; i++)
        if (string_equal(misses[i].near.cause, "absent"))
            misses[i].near = misses[known].near;
}

struct misses explain_references(const struct closure *closure,
                                 const struct references *undefined) {
    struct misses misses = {0};
    for (size_t surveys = 0; misses.count < undefined->count; surveys++) {
        struct references own = {undefined->items + misses.count, 1, 0};
        while (misses.count + own.count < undefined->count &&
               own.items[own.count].by == own.items[0].by)
            own.count++;
        struct surroundings around = survey(closure, &own, surveys < MAX_SURVEYS);
        for (size_t i = 0; i < own.count; i++)
            LIST_PUSH(
                closure->search.arena, &misses,
                explain_miss(&around, own.items[i], undefined->count <= MISS_MAX_SUGGESTIONS));
        blame_host_for_the_rest(misses.items + misses.count - own.count, own.count);
    }
    return misses;
}
