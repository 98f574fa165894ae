#include "resolve/order.h"

enum {
    FIRST_TO_SORT_DEPTH_FIRST = 35, // of glibc 2.x
    MAX_SORTED_BY_MOVING = 1024
};

struct visit {
    struct loaded *object;
    size_t next_need;
};

// The walk starts from the last object that was loaded. The opened file itself always comes last.
static struct scope sort_depth_first(const struct closure *closure, const struct scope *own) {
    struct arena *arena = closure->search.arena;
    bool *seen = ARENA_NEW(arena, bool, closure->objects.count);
    struct visit *path = ARENA_NEW(arena, struct visit, own->count);
    struct scope order = {0};
    seen[own->items[0]->index] = true;
    for (size_t i = own->count; i-- > 1;) {
        size_t depth = !seen[own->items[i]->index];
        seen[own->items[i]->index] = true;
        for (path[0] = (struct visit){own->items[i], 0}; depth;) {
            struct visit *top = &path[depth - 1];
            if (top->next_need == top->object->needs.count) {
                LIST_PUSH(arena, &order, top->object);
                depth--;
                continue;
            }
            struct loaded *next = top->object->needs.items[top->next_need++].found;
            if (next && !seen[next->index]) {
                seen[next->index] = true;
                path[depth++] = (struct visit){next, 0};
            }
        }
    }
    LIST_PUSH(arena, &order, own->items[0]);
    return order;
}

// Older loaders start from the load order, move each object behind the last one that needs it, and
// relocate from the end. In a cycle the moves would go on for ever, so they are counted.
static struct scope sort_by_moving(const struct closure *closure, const struct scope *own) {
    struct arena *arena = closure->search.arena;
    struct scope list = {0}, order = {0};
    for (size_t i = 0; i < own->count; i++)
        LIST_PUSH(arena, &list, own->items[i]);
    for (size_t at = 1, moves = 0; at < list.count;) {
        struct loaded *object = list.items[at];
        size_t user = list.count - 1;
        while (user > at && !closure_links(list.items[user], object))
            user--;
        if (user == at || ++moves > list.count) {
            at++;
            moves = 0;
            continue;
        }
        for (size_t i = at; i < user; i++)
            list.items[i] = list.items[i + 1];
        list.items[user] = object;
    }
    while (list.count)
        LIST_PUSH(arena, &order, list.items[--list.count]);
    return order;
}

struct scope order_of_relocation(const struct closure *closure, const struct stage *stage) {
    if (!stage->own.count)
        return stage->own;
    int minor = closure->search.platform->glibc_minor;
    bool old =
        minor && minor < FIRST_TO_SORT_DEPTH_FIRST && stage->own.count <= MAX_SORTED_BY_MOVING;
    struct scope order = (old ? sort_by_moving : sort_depth_first)(closure, &stage->own);
    size_t kept = 0;
    for (size_t i = 0; i < order.count; i++)
        if (order.items[i]->stage == stage)
            order.items[kept++] = order.items[i];
    order.count = kept;
    return order;
}
