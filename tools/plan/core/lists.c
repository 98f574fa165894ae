#include "plan/core/table.h"

bool table_has_provider(const struct table_providers *list, const struct table_provider *provider) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == provider)
            return true;
    return false;
}

bool table_has_candidate(const struct table_candidates *list,
                         const struct table_candidate *candidate) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == candidate)
            return true;
    return false;
}

struct table_providers table_providers_of(struct arena *arena,
                                          const struct table_candidates *list) {
    struct table_providers providers = {0};
    for (size_t i = 0; i < list->count; i++)
        if (!table_has_provider(&providers, list->items[i]->provider))
            LIST_PUSH(arena, &providers, list->items[i]->provider);
    return providers;
}

struct table_candidates table_candidates_of(struct arena *arena,
                                            const struct table_candidates *list,
                                            const struct table_provider *provider) {
    struct table_candidates own = {0};
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->provider == provider)
            LIST_PUSH(arena, &own, list->items[i]);
    return own;
}

void table_append(struct arena *arena, struct table_candidates *list,
                  const struct table_candidates *more) {
    for (size_t i = 0; i < more->count; i++)
        if (!table_has_candidate(list, more->items[i]))
            LIST_PUSH(arena, list, more->items[i]);
}
