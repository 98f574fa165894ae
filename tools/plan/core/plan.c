#include "plan/core/plan.h"

#include "plan/core/choice.h"
#include "plan/core/offer.h"
#include "plan/core/profile.h"

const struct table_candidate *plan_pick(const struct plan_decision *decision) {
    for (size_t i = 0; i < decision->route.count; i++)
        if (!decision->route.items[i]->partial)
            return decision->route.items[i];
    return NULL;
}

struct strings plan_fallbacks(struct arena *arena, const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    struct strings names = {0};
    for (size_t i = 0; i < decision->route.count; i++)
        if (!pick || decision->route.items[i]->provider != pick->provider)
            strings_add_once(arena, &names, decision->route.items[i]->provider->name);
    return names;
}

const char *plan_reason(const struct plan_rejections *rejected, const char *name) {
    for (size_t i = 0; i < rejected->count; i++)
        if (string_equal(rejected->items[i].name, name))
            return rejected->items[i].reason;
    return NULL;
}

static const char *forced_name(const struct plan_choice *choice) {
    return choice->candidate ? choice->candidate->source : choice->provider->name;
}

const char *plan_choice_text(struct arena *arena, const struct plan_choice *choice) {
    return arena_printf(arena, "%s forces %s.", choice->variable, forced_name(choice));
}

bool plan_serves_card(const struct table_provider *provider) {
    return provider->composed || string_equal(provider->memory, "cuda");
}

bool plan_compiles(const struct plan *plan, const struct table_provider *provider) {
    for (size_t i = 0; i < plan->decisions.count; i++)
        for (size_t j = 0; j < plan->decisions.items[i].compiled.count; j++)
            if (plan->decisions.items[i].compiled.items[j]->provider == provider)
                return true;
    return false;
}

static const char *check_forced(struct arena *arena, const struct plan_input *input,
                                const struct plan_decision *decision, const struct offer *offer) {
    const struct plan_choice *choice = &decision->forced;
    const char *obstacle = choice->candidate ? offer_obstacle(input, choice->candidate) : NULL;
    if (!obstacle && offer->state == OFFER_UNUSABLE)
        obstacle = offer->reason;
    if (obstacle)
        return arena_printf(arena,
                            "%s forces %s for %s, which cannot be used. %s\n"
                            "Mend that, or clear the choice with -D%s=",
                            choice->variable, forced_name(choice), decision->op->name, obstacle,
                            choice->variable);
    struct strings readings = {0};
    for (size_t i = 0; i < offer->usable.count; i++)
        for (size_t j = 0; j < offer->usable.items[i]->readings.count; j++)
            strings_add(arena, &readings, offer->usable.items[i]->readings.items[j]);
    if (!choice->reading || strings_contain(&readings, choice->reading))
        return NULL;
    return arena_printf(
        arena, "%s asks for the reading '%s', which %s does not have here. Its readings: (%s).",
        choice->variable, choice->reading, decision->op->name,
        strings_join(arena, &readings, ", "));
}

static const char *put_forced_first(struct arena *arena, const struct plan_input *input,
                                    struct plan_decision *decision) {
    struct offer offer = offer_of(arena, input, decision->op, decision->forced.provider);
    if (decision->forced.candidate)
        LIST_PUSH(arena, &decision->route, decision->forced.candidate);
    table_append(arena, &decision->route, &offer.usable);
    table_append(arena, &decision->compiled, &offer.usable);
    return check_forced(arena, input, decision, &offer);
}

static void add_by_rank(struct arena *arena, const struct plan_input *input,
                        struct plan_decision *decision) {
    struct table_providers providers = table_providers_of(arena, &decision->op->candidates);
    bool outranks_forced = decision->forced.variable;
    for (size_t i = 0; i < providers.count; i++) {
        if (providers.items[i] == decision->forced.provider) {
            outranks_forced = false;
            continue;
        }
        struct offer offer = offer_of(arena, input, decision->op, providers.items[i]);
        table_append(arena, &decision->compiled, &offer.usable);
        decision->awaits_trial |= offer.state == OFFER_UNPROVEN;
        for (size_t j = 0; offer.state == OFFER_READY && j < offer.usable.count; j++)
            if (offer.usable.items[j]->readings.count == 0)
                LIST_PUSH(arena, &decision->route, offer.usable.items[j]);
        if (!offer.reason && outranks_forced)
            offer.reason = plan_choice_text(arena, &decision->forced);
        if (offer.reason)
            LIST_PUSH(arena, &decision->rejected,
                      (struct plan_rejection){providers.items[i]->name, offer.reason});
    }
}

// The order that the library gives calls in host memory, when there will be no others.
static void put_fallbacks_last(struct arena *arena, const char *reason,
                               struct plan_decision *decision) {
    const struct table_candidate *before = plan_pick(decision);
    struct table_candidates route = {0};
    for (size_t i = 0; i < decision->route.count; i++) {
        const struct table_provider *provider = decision->route.items[i]->provider;
        if (!provider->fallback || provider == decision->forced.provider)
            LIST_PUSH(arena, &route, decision->route.items[i]);
    }
    table_append(arena, &route, &decision->route);
    decision->route = route;
    if (before && before != plan_pick(decision))
        LIST_PUSH(arena, &decision->rejected,
                  (struct plan_rejection){before->provider->name, reason});
}

static const char *source_reason(struct arena *arena, const struct plan_input *input,
                                 const struct plan_decision *decision,
                                 const struct table_candidate *candidate) {
    const char *reason = offer_obstacle(input, candidate);
    if (!reason && decision->forced.variable)
        reason = plan_choice_text(arena, &decision->forced);
    if (!reason)
        reason = offer_of(arena, input, decision->op, candidate->provider).reason;
    return reason ? reason : "It is unproven. Force it to use it.";
}

// Keeps the pick and the partial candidates before it, and says why each better one is left out.
static const char *keep_one_source(struct arena *arena, const struct plan_input *input,
                                   struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    while (decision->route.count > 0 && decision->route.items[decision->route.count - 1] != pick)
        decision->route.count--;
    decision->compiled = decision->route;
    decision->rejected = (struct plan_rejections){0};
    struct text error = {.arena = arena};
    text_printf(&error, "No source of %s can be used:", decision->op->name);
    const struct table_candidates *all = &decision->op->candidates;
    for (size_t i = 0; i < all->count && all->items[i] != pick; i++) {
        if (table_has_candidate(&decision->route, all->items[i]))
            continue;
        struct plan_rejection rejection = {all->items[i]->source,
                                           source_reason(arena, input, decision, all->items[i])};
        LIST_PUSH(arena, &decision->rejected, rejection);
        text_printf(&error, "\n  %s: %s", rejection.name, rejection.reason);
    }
    return pick ? NULL : text_string(&error);
}

static const char *decide(struct arena *arena, const struct plan_input *input,
                          struct plan_decision *decision) {
    const char *error = decision->forced.variable ? put_forced_first(arena, input, decision) : NULL;
    if (error)
        return error;
    add_by_rank(arena, input, decision);
    if (input->no_card_reason)
        put_fallbacks_last(arena, input->no_card_reason, decision);
    if (input->single_source)
        error = keep_one_source(arena, input, decision);
    decision->untried_route = decision->route;
    return error;
}

struct plan plan_make(struct arena *arena, const struct plan_input *input) {
    struct plan plan = {0};
    for (size_t i = 0; i < input->table->operators.count; i++)
        LIST_PUSH(arena, &plan.decisions,
                  (struct plan_decision){.op = input->table->operators.items[i]});
    plan.error = choices_resolve(arena, input, &plan);
    if (plan.error)
        return plan;
    struct strings errors = {0};
    for (size_t i = 0; i < plan.decisions.count; i++) {
        const char *error = decide(arena, input, &plan.decisions.items[i]);
        if (error)
            strings_add(arena, &errors, error);
    }
    if (errors.count > 0)
        plan.error = strings_join(arena, &errors, "\n");
    for (size_t i = 0; input->profile && !plan.error && i < plan.decisions.count; i++)
        plan.error = profile_amend(arena, input->profile, &plan.decisions.items[i], &plan.warnings);
    return plan;
}
