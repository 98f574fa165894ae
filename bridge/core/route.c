#include "core/route.h"

#include "core/exhaustion.h"
#include "core/profile.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* Written once for each memory, and only read after that. */
static struct route routes[CASE_COUNT][OPERATOR_COUNT][SIZE_CLASS_COUNT];
static struct arena host_route_memory, card_route_memory;
static pthread_once_t host_routes_once = PTHREAD_ONCE_INIT;
static pthread_once_t card_routes_once = PTHREAD_ONCE_INIT;

/* 0, or twice (the candidate's index + 1), plus 1 for its whole provider: one word, so that a
 * call never sees half a choice. */
static atomic_size_t choices[OPERATOR_COUNT];
static pthread_mutex_t choosing = PTHREAD_MUTEX_INITIALIZER;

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

bool route_has_proven(const struct route *route, const struct candidate *candidate) {
    return is_among(route->proven, route->proven_count, candidate);
}

const struct profile_inputs *route_proof(const struct route *route,
                                         const struct candidate *candidate) {
    for (size_t i = 0; i < route->proven_count; i++)
        if (route->proven[i] == candidate)
            return route->proven_on[i];
    return NULL;
}

bool route_has_wrong(const struct route *route, const struct candidate *candidate) {
    return is_among(route->wrong, route->wrong_count, candidate);
}

static void append(struct route *route, const struct candidate *candidate, int32_t device_type) {
    if ((candidate->device_type == ANY_DEVICE || candidate->device_type == device_type) &&
        !is_among(route->candidates, route->count, candidate) && !route_has_wrong(route, candidate))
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
static void append_named(struct route *route, enum operator_id op, const struct strings *names,
                         const char *provider, int32_t device_type) {
    for (size_t i = 0; i < names->count; i++) {
        FOR_EACH_CANDIDATE(each, op) {
            if (string_equal(names->items[i], each->name) &&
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
static void append_profiled(struct route *route, enum operator_id op, const struct strings *order,
                            int32_t device_type) {
    route->profiled = true;
    FOR_EACH_CANDIDATE(each, op) {
        if (each->role != ROLE_FORCED)
            continue;
        append_named(route, op, order, each->provider, device_type);
        if (has_reading_of(route, each))
            continue;
        route->blocked |= route_has_wrong(route, each);
        append(route, each, device_type);
    }
    append_named(route, op, order, NULL, device_type);
    if (route->blocked)
        route->count = 0;
}

/* Grouped operators leave a provider together for a head or block size that one refuses, so that
 * the KV cache keeps to one layout. */
static void add_refusal(struct arena *arena, struct route *route, const struct candidate *candidate,
                        const struct candidate *refuser, const struct size_refusal *refusal) {
    const struct call_size *size = call_size_find(candidate->op, refusal->size);
    bool applies =
        candidate == refuser || (candidate->op != refuser->op && !call_size_varies(refusal->size) &&
                                 strcmp(candidate->provider, refuser->provider) == 0);
    if (!size || !applies)
        return;
    struct refused_size *refused = ARENA_NEW(arena, struct refused_size, 1);
    *refused = (struct refused_size){
        route->refused, candidate,
        size,           refusal->least,
        refusal->most,  arena_printf(arena, "the trial saw it refuse this %s", size->name)};
    route->refused = refused;
}

/* Times at small shapes say nothing of a kernel that is slow for large calls. */
static bool has_long_chunk(const struct profile_inputs *inputs) {
    for (size_t i = 0; inputs && i < inputs->shape_count; i++)
        if (inputs->shapes[i].tokens >= LONG_CHUNK)
            return true;
    return false;
}

/* Adds what the profile says of one candidate: the route's own, or one of a grouped operator. */
static void add_entry(struct arena *arena, struct route *route, enum operator_id op,
                      enum size_class size_class, const struct candidate *subject,
                      const struct profile_entry *entry) {
    for (size_t i = 0; i < entry->refusals.count; i++)
        FOR_EACH_CANDIDATE(candidate, op) {
            add_refusal(arena, route, candidate, subject, &entry->refusals.items[i]);
        }
    if (subject->op != op)
        return;
    if (entry->result.verdict == VERDICT_WRONG)
        route->wrong[route->wrong_count++] = subject;
    if (entry->result.verdict == VERDICT_RIGHT && !entry->result.needs_retry) {
        route->proven_on[route->proven_count] = entry->result.inputs;
        route->proven[route->proven_count++] = subject;
    }
    struct ranked_result ranked = profile_entry_ranked(entry, size_class);
    route->timed |= has_long_chunk(entry->result.inputs) && times_exist(ranked.times);
}

/* Builds the operator's route for each size class of one case. */
static void build_case_routes(struct arena *arena, enum operator_id op, int case_index,
                              const struct profile *profile) {
    struct route *by_size = routes[case_index][op];
    const char *name = case_name(case_index);
    for (const struct candidate *each = candidates; each < candidates + candidate_count; each++) {
        if (!operators_are_grouped(each->op, op))
            continue;
        struct profile_entry entry =
            profile_entry_of(arena, profile, ixb_operator_name(each->op), name, each->name);
        for (enum size_class size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++)
            add_entry(arena, &by_size[size_class], op, size_class, each, &entry);
    }
    for (enum size_class size_class = 0; size_class < SIZE_CLASS_COUNT; size_class++) {
        const struct profile_order *order =
            profile_order_of(profile, ixb_operator_name(op), name, size_class);
        if (order)
            append_profiled(&by_size[size_class], op, &order->candidates, case_device(case_index));
        else
            append_default(&by_size[size_class], op, case_device(case_index));
    }
}

struct route_job {
    int32_t device_type;
    struct arena *arena;
    const struct profile *profile;
    const char *fault;
};

static void fill_routes(void *context) {
    const struct route_job *job = context;
    for (int index = 0; index < CASE_COUNT; index++)
        for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
            if (case_device(index) != job->device_type || !case_applies(op, index))
                continue;
            for (enum size_class each = 0; each < SIZE_CLASS_COUNT; each++)
                routes[index][op][each] = (struct route){.fault = job->fault};
            if (!job->fault)
                build_case_routes(job->arena, op, index, job->profile);
        }
}

static void build_routes(int32_t device_type, struct arena *arena) {
    const struct profile *profile = profile_in_force(device_type);
    struct route_job job = {device_type, arena, profile, profile->reason};
    if (run_unless_exhausted(fill_routes, &job))
        return;
    job.fault = "there was no memory to follow the trial's profile";
    fill_routes(&job);
}

static void build_host_routes(void) {
    build_routes(IXB_DEVICE_CPU, &host_route_memory);
}

static void build_card_routes(void) {
    build_routes(IXB_DEVICE_CUDA, &card_route_memory);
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

const struct route *route_find(enum operator_id op, int case_index, enum size_class size_class,
                               struct route *spare) {
    int32_t device_type = case_device(case_index);
    if (device_type == IXB_DEVICE_CPU)
        pthread_once(&host_routes_once, build_host_routes);
    else
        pthread_once(&card_routes_once, build_card_routes);
    const struct route *usual = &routes[case_index][op][size_class];
    size_t choice = atomic_load_explicit(&choices[op], memory_order_relaxed);
    if (choice == 0 || usual->fault)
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
        route_find(op, case_of(call->device.device_type, type, KV_NONE), SIZE_DECODE, &spare);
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

static void store_choice(enum operator_id op, const struct candidate *candidate,
                         bool whole_provider) {
    size_t choice = candidate ? 2 * (size_t)(candidate - candidates + 1) + whole_provider : 0;
    atomic_store_explicit(&choices[op], choice, memory_order_relaxed);
}

/* An operator that the provider lacks goes back to its usual route. One that was given to a
 * candidate of this provider, such as a reading, stays with it. */
static void choose_alike(enum operator_id op, const struct candidate *leader) {
    size_t choice = atomic_load_explicit(&choices[op], memory_order_relaxed);
    if (leader && choice && strcmp(candidates[choice / 2 - 1].provider, leader->provider) == 0)
        return;
    const struct candidate *member = NULL;
    FOR_EACH_CANDIDATE(each, op) {
        if (leader && strcmp(each->provider, leader->provider) == 0)
            member = each;
    }
    store_choice(op, member, true);
}

void route_choose(enum operator_id op, const struct candidate *candidate, bool whole_provider) {
    pthread_mutex_lock(&choosing);
    store_choice(op, candidate, whole_provider);
    for (enum operator_id other = 0; other < OPERATOR_COUNT; other++)
        if (other != op && operator_waits_with(other, op))
            choose_alike(other, candidate);
    pthread_mutex_unlock(&choosing);
}
