#include "judge/order.h"

struct order order_of(const struct trial *trial, enum operator_id op, int case_index,
                      enum size_class size_class) {
    struct {
        LIST_OF(struct ranked_result);
    } group = {0};
    for (enum operator_id member = 0; member < OPERATOR_COUNT; member++)
        for (size_t i = 0; operator_waits_with(op, member) && i < trial->candidates[member].count;
             i++) {
            const struct trial_candidate *candidate = trial->candidates[member].items[i];
            if (candidate->copy || !has_case(candidate->cases, case_index))
                continue;
            struct profile_entry entry =
                candidate_entry(trial->arena, member, candidate, case_index);
            LIST_PUSH(trial->arena, &group, profile_entry_ranked(&entry, size_class));
        }
    struct order order = {.is_settled = order_is_settled(group.items, group.count),
                          .items =
                              ARENA_NEW(trial->arena, const struct ranked_result *, group.count)};
    if (order.is_settled)
        order.count = order_make(group.items, group.count, operator_name(op), order.items);
    return order;
}

const char *speed_rank(const struct trial_candidates *candidates,
                       const struct trial_candidate *candidate, int case_index) {
    const struct profile_result *own = &candidate->fresh[case_index];
    const char *rank = NULL;
    for (size_t i = 0; i < candidates->count && times_exist(own->times); i++) {
        const struct profile_result *other = &candidates->items[i]->fresh[case_index];
        if (other == own || !times_exist(other->times))
            continue;
        if (times_beat(other->times, own->times))
            return "slower";
        if (!times_beat(own->times, other->times))
            rank = "tie";
        else if (!rank)
            rank = "fastest";
    }
    return rank;
}
