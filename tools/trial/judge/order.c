#include "judge/order.h"

// How much faster a candidate's upper quartile must be than another's lower quartile.
static const double WINNING_RATIO = 1.1;

// The geometric mean, so that each shape counts alike.
bool result_beats(const struct result *a, const struct result *b) {
    if (!string_equal(a->input_key, b->input_key))
        return false;
    double lead = 1;
    for (size_t shape = 0; shape < MAX_SHAPES; shape++)
        if (a->times[shape].median > 0 && b->times[shape].median > 0)
            lead *= b->times[shape].lower_quartile / a->times[shape].upper_quartile / WINNING_RATIO;
    return lead > 1;
}

const struct trial_candidate *right_reading(const struct trial_candidates *candidates,
                                            const struct trial_candidate *candidate,
                                            int case_index) {
    const char *colon = strchr(candidate->name, ':');
    for (size_t i = 0; colon && i < candidates->count; i++) {
        const struct trial_candidate *other = candidates->items[i];
        if (strncmp(other->name, candidate->name, (size_t)(colon - candidate->name) + 1) == 0 &&
            !string_equal(other->name, candidate->name) &&
            candidate_result(other, case_index)->verdict == VERDICT_RIGHT)
            return other;
    }
    return NULL;
}

// What was not run keeps the place that it has without a trial. Where several readings are
// right on inputs made to tell them apart, the value does not matter, and the likeliest serves.
static bool may_serve(const struct trial_candidates *candidates, size_t index, int case_index) {
    const struct trial_candidate *candidate = candidates->items[index];
    enum verdict verdict = candidate_result(candidate, case_index)->verdict;
    if (candidate->copy || !has_case(candidate->cases, case_index))
        return false;
    if (verdict < VERDICT_DECLINED)
        return !strchr(candidate->name, ':');
    struct trial_candidates likelier = {candidates->items, index, index};
    return verdict == VERDICT_RIGHT && !right_reading(&likelier, candidate, case_index);
}

// In the table's order, and not the library's, which a forced provider changes.
static struct trial_candidates default_order(const struct trial *trial, enum operator_id op,
                                             int case_index) {
    static const char *const providers[] = {"ixformer", "device", "composed", "host", "aten"};
    const struct trial_candidates *candidates = &trial->candidates[op];
    struct trial_candidates order = {0};
    for (size_t rank = 0; rank < COUNT_OF(providers); rank++)
        for (size_t i = 0; i < candidates->count; i++)
            if (string_equal(candidates->items[i]->provider, providers[rank]) &&
                may_serve(candidates, i, case_index))
                LIST_PUSH(trial->arena, &order, candidates->items[i]);
    return order;
}

static bool is_beaten(const struct trial_candidates *order, size_t from, size_t index,
                      int case_index) {
    for (size_t i = from; i < order->count; i++)
        if (result_beats(candidate_result(order->items[i], case_index),
                         candidate_result(order->items[index], case_index)))
            return true;
    return false;
}

// Each place stays with its holder unless that is beaten. It then goes to the first that was
// timed and is unbeaten.
static void promote_faster(struct trial_candidates *order, int case_index) {
    for (size_t place = 0; place < order->count; place++) {
        size_t winner = place;
        while (winner < order->count &&
               (is_beaten(order, place, winner, case_index) ||
                (winner > place &&
                 !result_is_timed(candidate_result(order->items[winner], case_index)))))
            winner++;
        for (; winner > place && winner < order->count; winner--) {
            struct trial_candidate *moved = order->items[winner];
            order->items[winner] = order->items[winner - 1];
            order->items[winner - 1] = moved;
        }
    }
}

static enum operator_id cache_partner(enum operator_id op) {
    if (op == OP_reshape_and_cache)
        return OP_paged_attention;
    return op == OP_paged_attention ? OP_reshape_and_cache : op;
}

static bool all_are_right(const struct trial_candidates *order, int case_index) {
    for (size_t i = 0; i < order->count; i++)
        if (candidate_result(order->items[i], case_index)->verdict != VERDICT_RIGHT)
            return false;
    return true;
}

static bool has_provider(const struct trial_candidates *order, const char *provider) {
    for (size_t i = 0; i < order->count; i++)
        if (string_equal(order->items[i]->provider, provider))
            return true;
    return false;
}

// The KV cache's writer and reader may differ in provider only if every candidate of both was
// held against the host's layout. Otherwise both keep the same providers in the same order.
struct trial_candidates order_of(const struct trial *trial, enum operator_id op, int case_index) {
    struct trial_candidates order = default_order(trial, op, case_index);
    struct trial_candidates partner = default_order(trial, cache_partner(op), case_index);
    if (cache_partner(op) == op ||
        (all_are_right(&order, case_index) && all_are_right(&partner, case_index))) {
        promote_faster(&order, case_index);
        return order;
    }
    struct trial_candidates paired = {0};
    for (size_t i = 0; i < order.count; i++)
        if (has_provider(&partner, order.items[i]->provider))
            LIST_PUSH(trial->arena, &paired, order.items[i]);
    return paired;
}

static bool any_is_settled(const struct trial_candidates *candidates, int case_index) {
    for (size_t i = 0; i < candidates->count; i++)
        if (candidate_result(candidates->items[i], case_index)->verdict >= VERDICT_DECLINED)
            return true;
    return false;
}

bool order_is_known(const struct trial *trial, enum operator_id op, int case_index) {
    return any_is_settled(&trial->candidates[op], case_index) ||
           any_is_settled(&trial->candidates[cache_partner(op)], case_index);
}

const char *speed_rank(const struct trial_candidates *candidates,
                       const struct trial_candidate *candidate, int case_index) {
    const struct result *own = &candidate->fresh[case_index];
    const char *rank = NULL;
    for (size_t i = 0; i < candidates->count && result_is_timed(own); i++) {
        const struct result *other = &candidates->items[i]->fresh[case_index];
        if (other == own || !result_is_timed(other))
            continue;
        if (result_beats(other, own))
            return "slower";
        if (!result_beats(own, other))
            rank = "tie";
        else if (!rank)
            rank = "fastest";
    }
    return rank;
}
