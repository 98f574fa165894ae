#include "resolve/closure.h"

#include "common/path.h"
#include "names/lore.h"

const struct stage *closure_target_stage(const struct closure *closure) {
    return closure->stages.items[closure->stages.count - 1];
}

struct loaded *closure_find(const struct closure *closure, const char *name) {
    return map_get(&closure->by_opened_name, store_rooted(closure->search.store, name));
}

struct scope closure_below(const struct closure *closure, const struct loaded *root) {
    struct arena *arena = closure->search.arena;
    bool *seen = ARENA_NEW(arena, bool, closure->objects.count);
    struct scope below = {0};
    LIST_PUSH(arena, &below, closure->objects.items[root->index]);
    seen[root->index] = true;
    for (size_t i = 0; i < below.count; i++) {
        for (size_t n = 0; n < below.items[i]->needs.count; n++) {
            struct loaded *found = below.items[i]->needs.items[n].found;
            if (found && !seen[found->index]) {
                seen[found->index] = true;
                LIST_PUSH(arena, &below, found);
            }
        }
    }
    return below;
}

bool closure_serves_target(const struct closure *closure, const struct loaded *loaded) {
    return loaded->in_scope == closure_target_stage(closure);
}

struct needs closure_needs(const struct closure *closure) {
    struct arena *arena = closure->search.arena;
    const struct scope *own = &closure_target_stage(closure)->own;
    struct needs needs = {0};
    struct map seen = {0};
    for (size_t i = 0; i < own->count; i++) {
        for (size_t n = 0; n < own->items[i]->needs.count; n++) {
            const struct need *need = &own->items[i]->needs.items[n];
            const char *key = need->found ? need->found->library.path : need->name;
            if (need->found != closure->target && map_add(arena, &seen, key, need) == need)
                LIST_PUSH(arena, &needs, need);
        }
    }
    return needs;
}

struct strings closure_provided(const struct closure *closure) {
    struct strings names = {0};
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        for (size_t n = 0; n < loaded->needs.count; n++)
            if (loaded->needs.items[n].sighting.place.rule == RULE_PROVIDED)
                strings_add_once(closure->search.arena, &names, loaded->needs.items[n].name);
    }
    return names;
}

bool closure_needs_torch(const struct closure *closure) {
    const struct scope *own = &closure_target_stage(closure)->own;
    for (size_t i = 0; i < own->count; i++)
        for (size_t n = 0; n < own->items[i]->needs.count; n++)
            if (lore_library_has(own->items[i]->needs.items[n].name, LORE_TORCH))
                return true;
    return false;
}

bool closure_links(const struct loaded *user, const struct loaded *library) {
    for (size_t i = 0; i < user->needs.count; i++)
        if (user->needs.items[i].found == library)
            return true;
    return false;
}

// The name before ".so", and before the hash that a wheel's bundled library gets.
static size_t stem_length(const char *name) {
    static const size_t hash_length = 8;
    const char *suffix = strstr(name, ".so");
    size_t length = suffix ? (size_t)(suffix - name) : strlen(name);
    bool hashed = length > hash_length + 1 && name[length - hash_length - 1] == '-' &&
                  strspn(name + length - hash_length, "0123456789abcdef") == hash_length;
    return hashed ? length - hash_length - 1 : length;
}

const struct loaded *closure_other_release(const struct closure *closure, const char *name,
                                           const struct object *except) {
    name = path_name(name);
    size_t length = stem_length(name);
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        const char *other = path_name(loaded->library.path);
        if (loaded->library.object != except && loaded != closure->target &&
            strncmp(other, name, length) == 0 && stem_length(other) == length)
            return loaded;
    }
    return NULL;
}
