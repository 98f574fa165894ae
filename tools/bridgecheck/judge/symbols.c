// Undefined symbols, each with its likeliest cause.
#include "judge/checks.h"

#include "common/path.h"
#include "judge/miss.h"
#include "judge/neighbours.h"
#include "read/hash.h"
#include "read/symbol.h"
#include "resolve/python.h"

// Reading the folders around an object is slow, so only the first few objects get that.
enum {
    MAX_SURVEYS = 32
};

// Where to look for the cause of one object's undefined symbols.
struct surroundings {
    const struct loaded *object;
    struct libraries direct; // the object and what it names
    struct libraries scope;  // those, then all else that it can see
    struct neighbours neighbours;
};

static struct surroundings survey(const struct closure *closure, const struct loaded *object,
                                  bool with_neighbours) {
    struct arena *arena = closure->search.arena;
    struct surroundings around = {.object = object};
    if (with_neighbours)
        around.neighbours = neighbours_of(closure, object);
    bool *listed = ARENA_NEW(arena, bool, closure->objects.count);
    for (size_t i = 0; i <= object->needs.count; i++) {
        const struct loaded *next = i < object->needs.count ? object->needs.items[i].found : object;
        if (next && !listed[next->index]) {
            listed[next->index] = true;
            LIST_PUSH(arena, &around.direct, next->library);
            LIST_PUSH(arena, &around.scope, next->library);
        }
    }
    const struct scope *lookup = &object->stage->lookup;
    for (size_t i = 0; i < lookup->count; i++)
        if (!listed[lookup->items[i]->index])
            LIST_PUSH(arena, &around.scope, lookup->items[i]->library);
    return around;
}

static struct near_miss find_elsewhere(struct arena *arena, const struct surroundings *around,
                                       const char *name, const struct version *version) {
    uint32_t hash = hash_of_name(name);
    for (size_t i = 0; i < around->neighbours.shadows.count; i++) {
        struct shadow shadow = around->neighbours.shadows.items[i];
        const char *winner = shadow.winner->library.path;
        if (symbol_resolve(shadow.hidden.object, name, hash, version))
            return (struct near_miss){
                "shadowed", shadow.hidden.path, NULL,
                arena_printf(arena, "%s has it, but %s is found first (%s)", shadow.hidden.path,
                             winner, search_rule_name(shadow.winner->place.rule)),
                arena_printf(arena,
                             "take %s off the search path, or put the right folder ahead of it",
                             path_folder(arena, winner))};
    }
    for (size_t i = 0; i < around->neighbours.unlinked.count; i++) {
        struct library library = around->neighbours.unlinked.items[i];
        if (library.object != around->object->library.object &&
            symbol_resolve(library.object, name, hash, version))
            return (struct near_miss){
                "not-linked", library.path, NULL,
                arena_printf(arena, "%s has it, but is not linked", library.path),
                arena_printf(arena, "link %s with %s, named after the files that use it",
                             path_name(around->object->library.path), path_name(library.path))};
    }
    return (struct near_miss){0};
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

static struct near_miss explain_reference(const struct closure *closure,
                                          const struct surroundings *around,
                                          const struct entry *wanted,
                                          const struct version *version) {
    struct arena *arena = closure->search.arena;
    if (python_is_interpreter_symbol(wanted->name))
        return blame_interpreter(closure);
    struct near_miss elsewhere = find_elsewhere(arena, around, wanted->name, version);
    if (string_equal(elsewhere.cause, "shadowed"))
        return elsewhere;
    struct near_miss hidden = near_miss_unexported(arena, wanted, &around->direct, false);
    if (hidden.cause || elsewhere.cause)
        return hidden.cause ? hidden : elsewhere;
    return near_miss_find(arena, wanted, &around->scope);
}

static void report_reference(struct report *report, const struct closure *closure,
                             struct reference reference, const struct entry *wanted,
                             const struct near_miss *miss) {
    const char *verdict = arena_printf(closure->search.arena, "is undefined in %s",
                                       path_name(reference.by->library.path));
    struct finding finding = miss_finding(closure->search.arena, wanted, verdict, miss);
    finding.severity = reference.definer ? SEVERITY_WARNING : SEVERITY_ERROR;
    finding.code = "undefined-symbol";
    finding.file = reference.by->library.path;
    report_add(report, &finding);
}

static struct entry entry_of_reference(struct reference reference) {
    const struct object *object = reference.by->library.object;
    return entry_of_symbol(symbol_name(object, reference.symbol),
                           symbol_version_name(object, reference.symbol));
}

void check_symbols(struct report *report, const struct closure *closure,
                   const struct binding *binding, const struct references *undefined) {
    struct surroundings around = {0};
    for (size_t i = 0, surveys = 0; i < undefined->count; i++) {
        struct reference reference = undefined->items[i];
        if (!around.object || around.object != reference.by)
            around = survey(closure, reference.by, surveys++ < MAX_SURVEYS);
        struct entry wanted = entry_of_reference(reference);
        struct near_miss miss =
            explain_reference(closure, &around, &wanted,
                              symbol_version(reference.by->library.object, reference.symbol));
        if (undefined->count <= MISS_MAX_SUGGESTIONS && !python_is_interpreter_symbol(wanted.name))
            near_miss_suggest(closure->search.arena, &wanted, &around.direct, &miss);
        report_reference(report, closure, reference, &wanted, &miss);
    }
    for (size_t i = 0; i < binding->unlinked.count; i++) {
        struct reference reference = binding->unlinked.items[i];
        struct entry wanted = entry_of_reference(reference);
        struct near_miss miss = {"not-linked", reference.definer->library.path, NULL,
                                 "it binds only because every program loads libc",
                                 "link with -lc, and without -nostdlib"};
        report_reference(report, closure, reference, &wanted, &miss);
    }
}
