#include "core/route.h"

#include "core/profile.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Written once for each memory, and only read after that. */
static struct route routes[CASE_COUNT][OPERATOR_COUNT];
static pthread_once_t host_routes_once = PTHREAD_ONCE_INIT;
static pthread_once_t card_routes_once = PTHREAD_ONCE_INIT;

/* 0, or twice (the candidate's index + 1), plus 1 for its whole provider: one word, so that a
 * call never sees half a choice. */
static atomic_size_t choices[OPERATOR_COUNT];

#define FOR_EACH_CANDIDATE(each, operator_id)                                                      \
    for (const struct candidate *(each) = candidates; (each) < candidates + candidate_count;       \
         (each)++)                                                                                 \
        if ((each)->op == (operator_id))

static bool is_among(const struct candidate *const *list, size_t count,
                     const struct candidate *candidate) {
    for (size_t i = 0; i < count; i++)
        if (list[i] == candidate)
            return true;
    return false;
}

static void append(struct route *route, const struct candidate *candidate, int32_t device_type) {
    if ((candidate->device_type == ANY_DEVICE || candidate->device_type == device_type) &&
        !is_among(route->candidates, route->count, candidate) &&
        !is_among(route->wrong, route->wrong_count, candidate))
        route->candidates[route->count++] = candidate;
}

static void append_default(struct route *route, enum operator_id op, int32_t device_type) {
    FOR_EACH_CANDIDATE(each, op) {
        bool goes_last =
            device_type == IXB_DEVICE_CPU && (each->provider_traits & PROVIDER_fallback);
        if (each->role == ROLE_FORCED || (each->role == ROLE_SERVES && !goes_last))
            append(route, each, device_type);
    }
    FOR_EACH_CANDIDATE(each, op) {
        if (each->role == ROLE_SERVES)
            append(route, each, device_type);
    }
}

/* Appends the candidates that `names` lists; with a provider, only its own. */
static void append_named(struct route *route, enum operator_id op, const char *names,
                         const char *provider, int32_t device_type) {
    for (const char *name = names; name; name = strchr(name, ' ')) {
        name += *name == ' ';
        FOR_EACH_CANDIDATE(each, op) {
            if (profile_skip(name, each->name) &&
                (!provider || strcmp(provider, each->provider) == 0))
                append(route, each, device_type);
        }
    }
}

static bool has_reading_of(const struct route *route, const struct candidate *candidate) {
    for (size_t i = 0; i < route->count; i++)
        if (route->candidates[i]->kernel == candidate->kernel)
            return true;
    return false;
}

/* A forced provider goes first, with the reading that passed. Nothing replaces a wrong one. */
static void append_profiled(struct route *route, enum operator_id op, const char *order,
                            int32_t device_type) {
    route->profiled = true;
    FOR_EACH_CANDIDATE(each, op) {
        if (each->role != ROLE_FORCED)
            continue;
        append_named(route, op, order, each->provider, device_type);
        if (has_reading_of(route, each))
            continue;
        route->blocked |= is_among(route->wrong, route->wrong_count, each);
        append(route, each, device_type);
    }
    append_named(route, op, order, NULL, device_type);
    if (route->blocked)
        route->count = 0;
}

/* `line` is what follows the refuser's name. Grouped operators leave a provider together for a
 * head or block size that one refuses, so that the KV cache keeps to one layout. */
static void add_refusal(struct route *route, const struct candidate *candidate,
                        const struct candidate *refuser, const char *line) {
    char name[32];
    size_t length = strcspn(line, " ");
    snprintf(name, sizeof name, "%.*s", (int)length, line);
    const struct call_size *size = call_size_find(candidate->op, name);
    bool applies =
        candidate == refuser || (candidate->op != refuser->op && !call_size_varies(name) &&
                                 strcmp(candidate->provider, refuser->provider) == 0);
    struct refused_size *refused = size && applies ? malloc(sizeof *refused) : NULL;
    if (!refused)
        return;
    char *end = NULL;
    *refused = (struct refused_size){.next = route->refused, .candidate = candidate, .size = size};
    refused->least = strtoll(line + length, &end, 10);
    refused->most = strtoll(end, NULL, 10);
    snprintf(refused->reason, sizeof refused->reason, "the trial saw it refuse this %s", name);
    route->refused = refused;
}

static void add_refusals(struct route *route, enum operator_id op, int case_index,
                         const struct profile *profile) {
    for (const struct candidate *refuser = candidates; refuser < candidates + candidate_count;
         refuser++) {
        if (!operators_are_grouped(refuser->op, op))
            continue;
        const char *line = NULL;
        while (
            (line = profile_find(profile, line, "refuses %s %s %s", ixb_operator_name(refuser->op),
                                 case_name(case_index), refuser->name)) != NULL) {
            FOR_EACH_CANDIDATE(candidate, op) {
                add_refusal(route, candidate, refuser, line);
            }
        }
    }
}

static void build_route(enum operator_id op, int case_index, const struct profile *profile) {
    struct route *route = &routes[case_index][op];
    const char *name = ixb_operator_name(op);
    const char *order =
        profile ? profile_find(profile, NULL, "order %s %s", name, case_name(case_index)) : NULL;
    if (profile)
        add_refusals(route, op, case_index, profile);
    if (!order) {
        append_default(route, op, case_device(case_index));
        return;
    }
    FOR_EACH_CANDIDATE(each, op) {
        if (profile_find(profile, NULL, "result %s %s %s wrong", name, case_name(case_index),
                         each->name))
            route->wrong[route->wrong_count++] = each;
    }
    append_profiled(route, op, order, case_device(case_index));
}

static void build_routes(int32_t device_type) {
    const struct profile *profile = profile_in_force(device_type);
    for (int index = 0; index < CASE_COUNT; index++)
        for (enum operator_id op = 0; op < OPERATOR_COUNT; op++)
            if (case_device(index) == device_type && case_applies(op, index))
                build_route(op, index, profile);
}

static void build_host_routes(void) {
    build_routes(IXB_DEVICE_CPU);
}

static void build_card_routes(void) {
    build_routes(IXB_DEVICE_CUDA);
}

/* The provider's candidates in the usual route; failing those, its first reading of each source. */
static void route_to_provider(struct route *route, const struct route *usual,
                              const struct candidate *member, int32_t device_type) {
    for (size_t i = 0; i < usual->count; i++)
        if (strcmp(usual->candidates[i]->provider, member->provider) == 0)
            route->candidates[route->count++] = usual->candidates[i];
    if (route->count > 0)
        return;
    FOR_EACH_CANDIDATE(each, member->op) {
        if (each->reading == 0 && strcmp(each->provider, member->provider) == 0)
            append(route, each, device_type);
    }
}

const struct route *route_find(enum operator_id op, int case_index, struct route *spare) {
    int32_t device_type = case_device(case_index);
    if (device_type == IXB_DEVICE_CPU)
        pthread_once(&host_routes_once, build_host_routes);
    else
        pthread_once(&card_routes_once, build_card_routes);
    const struct route *usual = &routes[case_index][op];
    size_t choice = atomic_load_explicit(&choices[op], memory_order_relaxed);
    if (choice == 0)
        return usual;
    *spare = *usual;
    spare->count = 0;
    spare->blocked = false;
    spare->chosen = true;
    const struct candidate *chosen = &candidates[choice / 2 - 1];
    if (choice % 2)
        route_to_provider(spare, usual, chosen, device_type);
    else
        append(spare, chosen, device_type);
    return spare;
}

/* Whether the user has sent the operator elsewhere, or a trial has found this provider's wrong. */
static bool is_kept_from(const char *provider, enum operator_id op, const struct op_call *call) {
    struct route spare;
    enum element_type type = operator_has(op, OPERATOR_untyped) ? ELEMENT_F32 : call->type;
    const struct route *route =
        route_find(op, case_of(call->device.device_type, type, KV_NONE), &spare);
    for (size_t i = 0; i < route->wrong_count; i++)
        if (strcmp(route->wrong[i]->provider, provider) == 0)
            return true;
    if (route->count == 0)
        return route->chosen || route->blocked;
    const struct candidate *first = route->candidates[0];
    return (route->chosen || first->role == ROLE_FORCED) && strcmp(first->provider, provider) != 0;
}

/* A kernel for the whole MoE layer must not undo what was settled for one of its stages. */
static bool bypasses_a_stage(const struct route *route, const struct candidate *candidate,
                             const struct op_call *call) {
    static const enum operator_id stages[] = {OP_moe_gen_idx, OP_moe_expand_input, OP_group_gemm,
                                              OP_silu_and_mul, OP_moe_combine_result};
    if (call->op != OP_fused_experts || (candidate->provider_traits & PROVIDER_composed) ||
        route->chosen || candidate->role == ROLE_FORCED)
        return false;
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        if (is_kept_from(candidate->provider, stages[i], call))
            return true;
    return false;
}

const char *route_refusal(const struct route *route, const struct candidate *candidate,
                          const struct op_call *call) {
    if (bypasses_a_stage(route, candidate, call))
        return "one of its stages was given to another provider, or found wrong in this one";
    for (const struct refused_size *each = route->refused; each; each = each->next) {
        int64_t value = call_size_value(each->size, call);
        if (each->candidate == candidate && value >= each->least && value <= each->most)
            return each->reason;
    }
    return candidate->kernel->declines ? candidate->kernel->declines(call) : NULL;
}

void route_choose(enum operator_id op, const struct candidate *candidate, bool whole_provider) {
    size_t choice = candidate ? 2 * (size_t)(candidate - candidates + 1) + whole_provider : 0;
    atomic_store_explicit(&choices[op], choice, memory_order_relaxed);
}
