/* The public functions that list operators and candidates, and choose among them. */
#include "core/dispatch.h"
#include "core/first_call.h"
#include "core/profile.h"

#include <stdio.h>
#include <string.h>

const char *ixb_operator_name(size_t index) {
    return index < OPERATOR_COUNT ? operator_table[index].name : NULL;
}

/* OPERATOR_COUNT if there is none of that name. */
static enum operator_id find_operator(const char *name) {
    size_t index = 0;
    while (index < OPERATOR_COUNT && !(name && strcmp(name, operator_table[index].name) == 0))
        index++;
    return (enum operator_id)index;
}

static const struct candidate *candidate_at(enum operator_id op, size_t index) {
    for (size_t i = 0; i < candidate_count; i++)
        if (candidates[i].op == op && index-- == 0)
            return &candidates[i];
    return NULL;
}

static const struct candidate *find_candidate(enum operator_id op, const char *name,
                                              bool by_provider) {
    for (const struct candidate *each = candidates; each < candidates + candidate_count; each++)
        if (each->op == op && name && strcmp(name, by_provider ? each->provider : each->name) == 0)
            return each;
    return NULL;
}

const char *ixb_candidate_name(const char *op, size_t index) {
    const struct candidate *candidate = candidate_at(find_operator(op), index);
    return candidate ? candidate->name : NULL;
}

/* The case that a caller who names none means: fp16, in the vendor's KV layout. */
static int usual_case_of(enum operator_id op, int32_t device_type) {
    enum element_type type = operator_has(op, OPERATOR_untyped) ? ELEMENT_F32 : ELEMENT_F16;
    return case_of(device_type, type, operator_has(op, OPERATOR_kv_cache) ? usual_layout : KV_NONE);
}

static const char *evidence_for(const struct candidate *candidate, int case_index) {
    if (case_index == CASE_COUNT || !case_applies(candidate->op, case_index) ||
        (candidate->device_type != ANY_DEVICE && candidate->device_type != case_device(case_index)))
        return NULL;
    struct route spare;
    const struct route *route = route_find(candidate->op, case_index, SIZE_DECODE, &spare);
    if (route_has_wrong(route, candidate) || first_call_objection(candidate, case_index))
        return "wrong";
    if (route_has_proven(route, candidate))
        return "trial";
    return first_call_has_passed(candidate, case_index) ? "checked" : "linked";
}

const char *ixb_candidate_fact(const char *op, const char *candidate, const char *key) {
    const struct candidate *found = find_candidate(find_operator(op), candidate, false);
    if (!found || !key)
        return NULL;
    if (string_starts(key, "evidence:"))
        return evidence_for(found, case_named(key + strlen("evidence:")));
    if (strcmp(key, "provider") == 0)
        return found->provider;
    if (strcmp(key, "symbol") == 0)
        return found->symbol;
    if (strcmp(key, "library") == 0)
        return found->library;
    if (strcmp(key, "device") != 0)
        return NULL;
    if (found->device_type == ANY_DEVICE)
        return "any";
    return found->device_type == IXB_DEVICE_CPU ? "cpu" : "cuda";
}

uint64_t ixb_calls_served(const char *op, const char *candidate) {
    const struct candidate *found = find_candidate(find_operator(op), candidate, false);
    return found ? dispatch_calls_served(found) : 0;
}

static const char *name_in_route(enum operator_id op, int case_index, enum size_class size_class,
                                 size_t index) {
    struct route spare;
    const struct route *route = route_find(op, case_index, size_class, &spare);
    for (size_t i = 0; i < route->count; i++) {
        const struct candidate *each = route->candidates[i];
        bool is_out = first_call_objection(each, case_index) != NULL;
        if (is_out && each->role == ROLE_FORCED)
            break;
        if (!is_out && index-- == 0)
            return each->name;
    }
    return NULL;
}

const char *ixb_serving_candidate(const char *op, int32_t device_type, size_t index) {
    enum operator_id id = find_operator(op);
    if (id == OPERATOR_COUNT || (device_type != IXB_DEVICE_CPU && device_type != IXB_DEVICE_CUDA))
        return NULL;
    return name_in_route(id, usual_case_of(id, device_type), SIZE_DECODE, index);
}

const char *ixb_case_candidate(const char *op, const char *name, size_t index) {
    enum operator_id id = find_operator(op);
    if (id == OPERATOR_COUNT || !name)
        return NULL;
    /* The name is a case, such as "cuda/fp16/std", and may go on with a space and a size class. */
    size_t length = strcspn(name, " ");
    char first_word[32];
    snprintf(first_word, sizeof first_word, "%.*s", (int)length, name);
    int case_index = case_named(first_word);
    const char *class_name = name[length] ? name + length + 1 : size_class_name(SIZE_DECODE);
    for (enum size_class each = 0; case_index < CASE_COUNT && each < SIZE_CLASS_COUNT; each++)
        if (string_equal(class_name, size_class_name(each)))
            return name_in_route(id, case_index, each, index);
    return NULL;
}

static ixb_status fail_unknown_name(enum operator_id op, const char *name) {
    char known[1024] = "";
    const struct candidate *each = NULL;
    for (size_t i = 0; (each = candidate_at(op, i)) != NULL; i++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", each->name);
    }
    return error_set(IXB_UNSUPPORTED, operator_table[op].name,
                     "this build has no provider or candidate named '%.100s'; it has %s", name,
                     known);
}

ixb_status ixb_choose_provider(const char *op, const char *name) {
    enum operator_id id = find_operator(op);
    if (id == OPERATOR_COUNT)
        return error_set(IXB_INVALID_ARGUMENT, "choose_provider",
                         "op is '%.100s', which is no operator; ixb_operator_name lists them",
                         op ? op : "NULL");
    const struct candidate *member = find_candidate(id, name, true);
    const struct candidate *chosen = member ? member : find_candidate(id, name, false);
    if (name && !chosen)
        return fail_unknown_name(id, name);
    route_choose(id, chosen, member != NULL);
    return IXB_OK;
}
