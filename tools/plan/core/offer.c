#include "plan/core/offer.h"

const char *offer_obstacle(const struct plan_input *input,
                           const struct table_candidate *candidate) {
    const struct plan_answer *answer = &input->answers[candidate->index];
    if (answer->reason)
        return answer->reason;
    bool needs_probe = candidate->function || candidate->provider->needs;
    return answer->usable || !needs_probe ? NULL : "It was not probed.";
}

// A failure in the vendor's own namespace says most, and a near miss more than an absence.
static int usefulness_of_failure(const struct plan_input *input,
                                 const struct table_candidate *candidate) {
    bool is_vendors = input->vendor_namespace && candidate->function &&
                      strstr(candidate->function, input->vendor_namespace);
    return 2 * is_vendors + !string_equal(input->answers[candidate->index].cause, "absent");
}

static const char *unproven_reason(struct arena *arena, const struct plan_input *input,
                                   const struct table_candidate *candidate) {
    return arena_printf(arena,
                        "unproven: %s links, but one of its parameters has no known meaning. %s",
                        candidate->function,
                        input->single_source ? "Force it to use it." : "Run the trial to find it.");
}

static struct offer offer_alone(struct arena *arena, const struct plan_input *input,
                                const struct table_operator *op,
                                const struct table_provider *provider) {
    struct table_candidates own = table_candidates_of(arena, &op->candidates, provider);
    struct offer offer = {.reason = "It has no candidate that serves every shape."};
    int most_useful = -1;
    for (size_t i = 0; i < own.count; i++) {
        const struct table_candidate *candidate = own.items[i];
        const char *obstacle = offer_obstacle(input, candidate);
        if (!obstacle)
            LIST_PUSH(arena, &offer.usable, candidate);
        if (candidate->partial)
            continue;
        if (!obstacle && candidate->readings.count == 0) {
            offer.state = OFFER_READY;
            offer.reason = NULL;
        } else if (offer.state != OFFER_UNUSABLE) {
            continue;
        } else if (!obstacle) {
            offer.state = OFFER_UNPROVEN;
            offer.reason = unproven_reason(arena, input, candidate);
        } else if (usefulness_of_failure(input, candidate) > most_useful) {
            most_useful = usefulness_of_failure(input, candidate);
            offer.reason = obstacle;
        }
    }
    if (offer.state == OFFER_UNUSABLE)
        offer.usable.count = 0;
    return offer;
}

struct offer offer_of(struct arena *arena, const struct plan_input *input,
                      const struct table_operator *op, const struct table_provider *provider) {
    struct offer offer = offer_alone(arena, input, op, provider);
    const struct table_group *group = op->group ? op->group : op->follows;
    for (size_t i = 0; group && offer.state == OFFER_READY && i < group->members.count; i++) {
        const struct table_operator *member = group->members.items[i];
        struct arena scratch = {0};
        enum offer_state state = offer_alone(&scratch, input, member, provider).state;
        arena_release(&scratch);
        if (state == OFFER_READY)
            continue;
        const char *why = arena_printf(arena, "%s's %s is %s", provider->name, member->name,
                                       state == OFFER_UNUSABLE ? "unusable" : "unproven");
        offer.state = OFFER_UNPROVEN;
        offer.reason =
            input->single_source
                ? arena_printf(arena, "%s come from one provider, and %s.", group->label, why)
                : arena_printf(arena,
                               "unproven: %s come from one provider until the trial has checked "
                               "its layout, and %s. Run the trial.",
                               group->label, why);
    }
    return offer;
}
