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

const struct entry *right_reading(const struct entries *entries, const struct entry *entry,
                                  int case_index) {
    const char *colon = strchr(entry->name, ':');
    for (size_t i = 0; colon && i < entries->count; i++) {
        const struct entry *other = entries->items[i];
        if (strncmp(other->name, entry->name, (size_t)(colon - entry->name) + 1) == 0 &&
            !string_equal(other->name, entry->name) &&
            entry_result(other, case_index)->verdict == VERDICT_RIGHT)
            return other;
    }
    return NULL;
}

// What was not run keeps the standing that it has without a trial. Where several readings are
// right on inputs made to tell them apart, the value does not matter, and the likeliest serves.
static bool may_serve(const struct entries *entries, size_t index, int case_index) {
    const struct entry *entry = entries->items[index];
    enum verdict verdict = entry_result(entry, case_index)->verdict;
    if (entry->copy || !has_case(entry->cases, case_index))
        return false;
    if (verdict < VERDICT_DECLINED)
        return !strchr(entry->name, ':');
    struct entries likelier = {entries->items, index, index};
    return verdict == VERDICT_RIGHT && !right_reading(&likelier, entry, case_index);
}

// In the table's order, and not the library's, which a forced provider changes.
static struct entries default_order(const struct trial *trial, enum operator_id op,
                                    int case_index) {
    static const char *const providers[] = {"ixformer", "device", "composed", "host", "aten"};
    const struct entries *entries = &trial->entries[op];
    struct entries order = {0};
    for (size_t rank = 0; rank < COUNT_OF(providers); rank++)
        for (size_t i = 0; i < entries->count; i++)
            if (string_equal(entries->items[i]->provider, providers[rank]) &&
                may_serve(entries, i, case_index))
                LIST_PUSH(trial->arena, &order, entries->items[i]);
    return order;
}

static bool is_beaten(const struct entries *order, size_t from, size_t index, int case_index) {
    for (size_t i = from; i < order->count; i++)
        if (result_beats(entry_result(order->items[i], case_index),
                         entry_result(order->items[index], case_index)))
            return true;
    return false;
}

// Each place stays with its holder unless that is beaten. It then goes to the first that was
// timed and is unbeaten.
static void promote_faster(struct entries *order, int case_index) {
    for (size_t place = 0; place < order->count; place++) {
        size_t winner = place;
        while (
            winner < order->count &&
            (is_beaten(order, place, winner, case_index) ||
             (winner > place && !result_is_timed(entry_result(order->items[winner], case_index)))))
            winner++;
        for (; winner > place && winner < order->count; winner--) {
            struct entry *moved = order->items[winner];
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

static bool all_are_right(const struct entries *order, int case_index) {
    for (size_t i = 0; i < order->count; i++)
        if (entry_result(order->items[i], case_index)->verdict != VERDICT_RIGHT)
            return false;
    return true;
}

static bool has_provider(const struct entries *order, const char *provider) {
    for (size_t i = 0; i < order->count; i++)
        if (string_equal(order->items[i]->provider, provider))
            return true;
    return false;
}

// The KV cache's writer and reader may differ in provider only if every candidate of both was
// held against the host's layout. Otherwise both keep the same providers in the same order.
struct entries order_of(const struct trial *trial, enum operator_id op, int case_index) {
    struct entries order = default_order(trial, op, case_index);
    struct entries partner = default_order(trial, cache_partner(op), case_index);
    if (cache_partner(op) == op ||
        (all_are_right(&order, case_index) && all_are_right(&partner, case_index))) {
        promote_faster(&order, case_index);
        return order;
    }
    struct entries paired = {0};
    for (size_t i = 0; i < order.count; i++)
        if (has_provider(&partner, order.items[i]->provider))
            LIST_PUSH(trial->arena, &paired, order.items[i]);
    return paired;
}

static bool any_is_settled(const struct entries *entries, int case_index) {
    for (size_t i = 0; i < entries->count; i++)
        if (entry_result(entries->items[i], case_index)->verdict >= VERDICT_DECLINED)
            return true;
    return false;
}

bool order_is_known(const struct trial *trial, enum operator_id op, int case_index) {
    return any_is_settled(&trial->entries[op], case_index) ||
           any_is_settled(&trial->entries[cache_partner(op)], case_index);
}

const char *entry_standing(const struct entries *entries, const struct entry *entry,
                           int case_index) {
    const struct result *own = &entry->fresh[case_index];
    const char *standing = NULL;
    for (size_t i = 0; i < entries->count && result_is_timed(own); i++) {
        const struct result *other = &entries->items[i]->fresh[case_index];
        if (other == own || !result_is_timed(other))
            continue;
        if (result_beats(other, own))
            return "slower";
        if (!result_beats(own, other))
            standing = "tie";
        else if (!standing)
            standing = "fastest";
    }
    return standing;
}
