#include "judge/shadows.h"

#include "common/path.h"
#include "judge/conda.h"
#include "read/hash.h"
#include "read/symbol.h"
#include "read/version.h"

struct libraries shadows_of(const struct closure *closure, const struct need *need) {
    const struct search *search = &closure->search;
    struct libraries copies = {0};
    // glibc's libraries work only with their own loader, so no other copy is ever of use.
    if (version_is_glibcs(need->found->library.object))
        return copies;
    for (size_t i = 0; i < need->by->places.count; i++) {
        struct places one = {&need->by->places.items[i], 1, 1};
        struct library copy = search_places(search, &one, path_name(need->name), false).library;
        if (copy.object && object_is_library(copy.object) &&
            copy.object != need->found->library.object)
            LIST_PUSH(search->arena, &copies, copy);
    }
    return copies;
}

static bool is_defined_elsewhere(const struct loaded *user, const struct loaded *winner,
                                 const char *name, const struct version *version) {
    const struct scope *lookup = &user->stage->lookup;
    uint32_t hash = hash_of_name(name);
    for (size_t i = 0; i < lookup->count; i++)
        if (lookup->items[i] != winner &&
            symbol_resolve(lookup->items[i]->library.object, name, hash, version))
            return true;
    return false;
}

static bool serves_user(const struct closure *closure, const struct loaded *user,
                        const struct loaded *winner, const struct object *copy) {
    const struct object *object = user->library.object;
    for (size_t v = 0; v < object->version_count; v++) {
        const struct version *version = &object->versions[v];
        if (version->file && !version->weak && closure_find(closure, version->file) == winner &&
            !version_is_defined(copy, version->name))
            return false;
    }
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        if (!symbol_is_import(object, s) || ELF64_ST_BIND(object->symbols[s].st_info) == STB_WEAK)
            continue;
        const char *name = symbol_name(object, s);
        const struct version *version = symbol_version(object, s);
        uint32_t hash = hash_of_name(name);
        bool from_winner =
            (version && version->file && closure_find(closure, version->file) == winner) ||
            symbol_resolve(winner->library.object, name, hash, version);
        if (from_winner && !symbol_resolve(copy, name, hash, version) &&
            !is_defined_elsewhere(user, winner, name, version))
            return false;
    }
    return true;
}

bool shadow_can_replace(const struct closure *closure, const struct loaded *winner,
                        const struct object *copy) {
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *user = closure->objects.items[i];
        if (closure_links(user, winner) && !serves_user(closure, user, winner, copy))
            return false;
    }
    return true;
}

static const char *shadow_remedy(const struct closure *closure, const struct need *need,
                                 struct library copy) {
    struct arena *arena = closure->search.arena;
    const struct loaded *winner = need->found;
    const char *path = winner->library.path;
    bool by_variable = winner->place.rule == RULE_OPTION || winner->place.rule == RULE_ENVIRONMENT;
    const char *update = by_variable ? NULL : conda_update_advice(closure, winner);
    // No variable outranks the DT_RPATH of an interpreter, and its users cannot link it again.
    bool by_host = winner->place.rule == RULE_RPATH && closure->program &&
                   closure->program != closure->target &&
                   winner->place.owner == closure->program->library.path;
    if (update || by_host || winner->stage != need->by->stage)
        return arena_printf(arena, "%s; or have the other copy loaded first, with LD_PRELOAD=%s",
                            update ? update : arena_printf(arena, "update %s", path), copy.path);
    return arena_printf(arena, "take %s off the search path, or put the right folder ahead of it",
                        path_folder(arena, path));
}

struct near_miss shadow_explain(const struct closure *closure, const struct need *need,
                                struct library copy) {
    struct arena *arena = closure->search.arena;
    const struct loaded *winner = need->found;
    const char *why =
        winner->stage != need->by->stage
            ? "loaded already"
            : arena_printf(arena, "found first (%s)", search_rule_name(winner->place.rule));
    return (struct near_miss){
        "shadowed", copy.path, NULL,
        arena_printf(arena, "%s has it, but %s is %s", copy.path, winner->library.path, why),
        shadow_remedy(closure, need, copy)};
}
