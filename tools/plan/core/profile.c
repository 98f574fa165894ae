#include "plan/core/profile.h"

// The first result whose candidate's name is `name`, or goes on from it with "/" or ":".
static const struct plan_result *find_result(const struct plan_profile *profile, const char *op,
                                             const char *case_name, const char *name,
                                             const char *verdict) {
    for (size_t i = 0; i < profile->results.count; i++) {
        const struct plan_result *result = &profile->results.items[i];
        if (string_equal(result->op, op) && string_equal(result->case_name, case_name) &&
            string_equal(result->verdict, verdict) && string_starts(result->candidate, name) &&
            strchr("/:", result->candidate[strlen(name)]))
            return result;
    }
    return NULL;
}

static const char *without_reading(struct arena *arena, const char *name) {
    return arena_copy(arena, name, strcspn(name, ":"));
}

// A reading that lost to another is no fault, unless the user forced it.
static bool is_fault(struct arena *arena, const struct plan_profile *profile,
                     const struct plan_decision *decision, const struct plan_result *result) {
    if (!string_equal(result->op, decision->op->name) || !string_equal(result->verdict, "wrong"))
        return false;
    const char *colon = strchr(result->candidate, ':');
    return !colon || string_equal(colon + 1, decision->forced.reading) ||
           !find_result(profile, result->op, result->case_name,
                        without_reading(arena, result->candidate), "right");
}

// One sentence for each wrong candidate, which starts with its name.
static struct strings findings_of(struct arena *arena, const struct plan_profile *profile,
                                  const struct plan_decision *decision) {
    struct strings findings = {0}, names = {0};
    for (size_t i = 0; i < profile->results.count; i++) {
        const struct plan_result *first = &profile->results.items[i];
        if (strings_contain(&names, first->candidate) || !is_fault(arena, profile, decision, first))
            continue;
        struct strings cases = {0};
        for (const struct plan_result *each = first;
             each < profile->results.items + profile->results.count; each++)
            if (string_equal(each->candidate, first->candidate) &&
                is_fault(arena, profile, decision, each))
                strings_add(arena, &cases, each->case_name);
        strings_add(arena, &names, first->candidate);
        strings_add(arena, &findings,
                    arena_printf(arena, "%s is wrong for %s (%s).", first->candidate,
                                 strings_join(arena, &cases, ", "), first->detail));
    }
    return findings;
}

static const char *finding_of(const struct plan_decision *decision,
                              const struct table_provider *provider) {
    for (size_t i = 0; i < decision->findings.count; i++) {
        const char *finding = decision->findings.items[i];
        if (string_starts(finding, provider->name) && finding[strlen(provider->name)] == '/')
            return finding;
    }
    return NULL;
}

static struct table_candidates route_by_order(struct arena *arena, const struct plan_order *order,
                                              const struct plan_decision *decision) {
    struct table_candidates listed = {0};
    for (size_t i = 0; i < order->candidates.count; i++)
        for (size_t j = 0; j < decision->compiled.count; j++)
            if (string_equal(decision->compiled.items[j]->name,
                             without_reading(arena, order->candidates.items[i])))
                LIST_PUSH(arena, &listed, decision->compiled.items[j]);
    struct table_candidates route = {0};
    struct table_candidates forced = table_candidates_of(arena, &listed, decision->forced.provider);
    table_append(arena, &route, &forced);
    forced = table_candidates_of(arena, &decision->route, decision->forced.provider);
    table_append(arena, &route, &forced);
    table_append(arena, &route, &listed);
    // An order for the card lists no candidate for host memory, so append those.
    for (size_t i = 0; string_starts(order->case_name, "cuda/") && i < decision->route.count; i++) {
        const struct table_candidate *each = decision->route.items[i];
        if (string_equal(each->provider->memory, "cpu") && !table_has_candidate(&route, each))
            LIST_PUSH(arena, &route, each);
    }
    return route;
}

static const char *outranked_reason(struct arena *arena, const struct plan_profile *profile,
                                    const struct plan_decision *decision, const char *case_name,
                                    const struct table_provider *provider) {
    const struct table_provider *first = decision->route.items[0]->provider;
    if (decision->forced.variable)
        return plan_choice_text(arena, &decision->forced);
    if (!find_result(profile, decision->op->name, case_name, provider->name, "right") ||
        (provider->fallback && string_equal(first->memory, "cpu")))
        return arena_printf(arena, "The trial's order puts %s first.", first->name);
    return arena_printf(arena, "The trial found %s faster.", first->name);
}

// Why a provider that is compiled is not in the route.
static const char *left_out_reason(struct arena *arena, const struct plan_profile *profile,
                                   const struct plan_decision *decision, const char *case_name,
                                   const struct table_provider *provider) {
    const char *finding = finding_of(decision, provider);
    const char *earlier = plan_reason(&decision->rejected, provider->name);
    if (finding)
        return arena_printf(arena, "The trial found that %s", finding);
    if (find_result(profile, decision->op->name, case_name, provider->name, "declined"))
        return arena_printf(arena, "It declined every %s input of the trial.", case_name);
    if (earlier)
        return earlier;
    if (!decision->op->group)
        return "The trial's order leaves it out.";
    return arena_printf(arena,
                        "It does not serve all of %s, and the trial has not proven every provider "
                        "of them. Run the whole trial.",
                        decision->op->group->label);
}

static struct plan_rejections rejections_by_order(struct arena *arena,
                                                  const struct plan_profile *profile,
                                                  const struct plan_decision *decision,
                                                  const char *case_name) {
    const struct table_candidate *pick = plan_pick(decision);
    struct table_providers all = table_providers_of(arena, &decision->op->candidates);
    struct table_providers compiled = table_providers_of(arena, &decision->compiled);
    struct table_providers routed = table_providers_of(arena, &decision->route);
    struct plan_rejections rejected = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct table_provider *provider = all.items[i];
        const char *reason = NULL;
        if (!table_has_provider(&compiled, provider))
            reason = plan_reason(&decision->rejected, provider->name);
        else if (!table_has_provider(&routed, provider))
            reason = left_out_reason(arena, profile, decision, case_name, provider);
        else if (!pick || provider->rank < pick->provider->rank)
            reason = outranked_reason(arena, profile, decision, case_name, provider);
        if (reason)
            LIST_PUSH(arena, &rejected, (struct plan_rejection){provider->name, reason});
    }
    return rejected;
}

static void follow_order(struct arena *arena, const struct plan_profile *profile,
                         const struct plan_order *order, struct plan_decision *decision) {
    decision->route = route_by_order(arena, order, decision);
    decision->rejected = rejections_by_order(arena, profile, decision, order->case_name);
    const struct table_candidate *pick = plan_pick(decision);
    const struct plan_result *right =
        pick ? find_result(profile, order->op, order->case_name, pick->name, "right") : NULL;
    const char *colon = right ? strchr(right->candidate, ':') : NULL;
    decision->proven = right && !right->needs_retry;
    decision->reading = colon ? colon + 1 : NULL;
}

const char *profile_amend(struct arena *arena, const struct plan_profile *profile,
                          struct plan_decision *decision, struct strings *warnings) {
    const struct plan_choice *forced = &decision->forced;
    const char *op = decision->op->name;
    decision->findings = findings_of(arena, profile, decision);
    const char *finding = forced->variable ? finding_of(decision, forced->provider) : NULL;
    if (finding)
        return arena_printf(
            arena, "%s forces %s for %s, but the trial found that %s\nClear the choice with -D%s=",
            forced->variable, forced->provider->name, op, finding, forced->variable);
    struct strings gaps = {0};
    for (size_t i = 0; i < profile->orders.count; i++) {
        const struct plan_order *order = &profile->orders.items[i];
        if (!string_equal(order->op, op))
            continue;
        if (order->candidates.count == 0)
            strings_add(arena, &gaps, order->case_name);
        if (string_equal(order->case_name, profile->usual_cases[decision->op->index]))
            follow_order(arena, profile, order, decision);
    }
    if (gaps.count > 0)
        strings_add(arena, warnings,
                    arena_printf(arena,
                                 "The trial left %s no right candidate for %s, so those calls will "
                                 "fail. The notes under the table say what was wrong.",
                                 op, strings_join(arena, &gaps, ", ")));
    return NULL;
}
