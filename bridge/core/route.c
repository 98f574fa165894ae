#include "core/route.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Written once, and only read after that. */
static struct route host_routes[OPERATOR_COUNT];
static struct route card_routes[OPERATOR_COUNT];
static pthread_once_t routes_once = PTHREAD_ONCE_INIT;

/* 0, or twice (the candidate's index + 1), plus 1 for its whole provider: one word, so that a
 * call never sees half a choice. */
static atomic_size_t choices[OPERATOR_COUNT];

static void append(struct route *route, const struct candidate *candidate, int32_t device_type) {
    if (candidate->device_type == ANY_DEVICE || candidate->device_type == device_type)
        route->steps[route->count++] = (struct route_step){candidate, ALL_CASES};
}

static bool yields_to_host(const struct candidate *candidate) {
    return candidate->role != ROLE_FORCED && strcmp(candidate->provider, "aten") == 0;
}

static void build_routes(void) {
    const struct candidate *end = candidates + candidate_count;
    for (const struct candidate *each = candidates; each < end; each++) {
        if (each->role == ROLE_HELD_BACK)
            continue;
        append(&card_routes[each->op], each, IXB_DEVICE_CUDA);
        if (!yields_to_host(each))
            append(&host_routes[each->op], each, IXB_DEVICE_CPU);
    }
    for (const struct candidate *each = candidates; each < end; each++)
        if (each->role != ROLE_HELD_BACK && yields_to_host(each))
            append(&host_routes[each->op], each, IXB_DEVICE_CPU);
}

/* The provider's steps of the usual route; failing those, its first reading of each source. */
static void route_to_provider(struct route *route, const struct route *usual,
                              const struct candidate *member, int32_t device_type) {
    for (size_t i = 0; i < usual->count; i++)
        if (strcmp(usual->steps[i].candidate->provider, member->provider) == 0)
            route->steps[route->count++] = usual->steps[i];
    if (route->count > 0)
        return;
    for (const struct candidate *each = candidates; each < candidates + candidate_count; each++)
        if (each->op == member->op && each->reading == 0 &&
            strcmp(each->provider, member->provider) == 0)
            append(route, each, device_type);
}

const struct route *route_find(enum operator_id op, int32_t device_type, struct route *spare) {
    pthread_once(&routes_once, build_routes);
    const struct route *usual = device_type == IXB_DEVICE_CPU ? &host_routes[op] : &card_routes[op];
    size_t choice = atomic_load_explicit(&choices[op], memory_order_relaxed);
    if (choice == 0)
        return usual;
    spare->count = 0;
    spare->chosen = true;
    const struct candidate *chosen = &candidates[choice / 2 - 1];
    if (choice % 2)
        route_to_provider(spare, usual, chosen, device_type);
    else
        append(spare, chosen, device_type);
    return spare;
}

void route_choose(enum operator_id op, const struct candidate *candidate, bool whole_provider) {
    size_t choice = candidate ? 2 * (size_t)(candidate - candidates + 1) + whole_provider : 0;
    atomic_store_explicit(&choices[op], choice, memory_order_relaxed);
}
