#include "plan/core/choice.h"

#include "plan/core/offer.h"

static const char *variable_of(struct arena *arena, const struct plan_input *input,
                               const struct table_operator *op) {
    return arena_printf(arena, "%s%s", input->setting_prefix, string_upper(arena, op->name));
}

static const char *unknown_operator(struct arena *arena, const struct table *table,
                                    const char *variable) {
    struct strings names = {0};
    for (size_t i = 0; i < table->operators.count; i++)
        strings_add(arena, &names, string_upper(arena, table->operators.items[i]->name));
    return arena_printf(arena,
                        "%s names no operator. Remove it with `cmake -U %s`, and end the name with "
                        "one of: %s.",
                        variable, variable, strings_join(arena, &names, ", "));
}

// One source may be listed with several prototypes; the first that is usable stands for it.
static const char *choose_source(struct arena *arena, const struct plan_input *input,
                                 const char *value, struct plan_decision *decision) {
    struct plan_choice *choice = &decision->forced;
    struct strings sources = {0};
    for (size_t i = 0; i < decision->op->candidates.count; i++) {
        const struct table_candidate *candidate = decision->op->candidates.items[i];
        strings_add_once(arena, &sources, candidate->source);
        if (string_equal(candidate->source, value) &&
            (!choice->candidate || !input->answers[choice->candidate->index].usable))
            choice->candidate = candidate;
    }
    if (!choice->candidate)
        return arena_printf(arena, "%s is '%s', which is no source of %s. Choose one of: %s.",
                            choice->variable, value, decision->op->name,
                            strings_join(arena, &sources, ", "));
    choice->provider = choice->candidate->provider;
    return NULL;
}

// The value is a provider, or `provider:reading`, in any case.
static const char *choose_provider(struct arena *arena, const char *value,
                                   struct plan_decision *decision) {
    struct plan_choice *choice = &decision->forced;
    struct table_providers providers = table_providers_of(arena, &decision->op->candidates);
    size_t length = strcspn(value, ":");
    const char *wanted = string_upper(arena, arena_copy(arena, value, length));
    struct strings names = {0};
    for (size_t i = 0; i < providers.count; i++) {
        strings_add(arena, &names, providers.items[i]->name);
        if (string_equal(string_upper(arena, providers.items[i]->name), wanted))
            choice->provider = providers.items[i];
    }
    if (value[length] && value[length + 1])
        choice->reading = string_lower(arena, value + length + 1);
    if (choice->provider)
        return NULL;
    return arena_printf(arena, "%s is '%s', which is no provider of %s. Choose one of: %s.",
                        choice->variable, value, decision->op->name,
                        strings_join(arena, &names, ", "));
}

static const char *apply_setting(struct arena *arena, const struct plan_input *input,
                                 struct plan_setting setting, struct plan *plan) {
    const char *value = string_trim(arena, setting.value);
    if (!*value)
        return NULL;
    for (size_t i = 0; i < plan->decisions.count; i++) {
        struct plan_decision *decision = &plan->decisions.items[i];
        if (!string_equal(setting.variable, variable_of(arena, input, decision->op)))
            continue;
        decision->forced.variable = setting.variable;
        return input->single_source ? choose_source(arena, input, value, decision)
                                    : choose_provider(arena, value, decision);
    }
    return unknown_operator(arena, input->table, setting.variable);
}

static const char *spread_to_group(struct arena *arena, const struct plan_decision *decision,
                                   struct plan *plan) {
    const struct table_group *group = decision->op->group;
    const struct plan_choice *choice = &decision->forced;
    for (size_t i = 0; group && choice->variable && i < group->members.count; i++) {
        struct plan_choice *other = &plan->decisions.items[group->members.items[i]->index].forced;
        if (!other->variable)
            *other = (struct plan_choice){choice->variable, choice->provider, NULL, NULL};
        else if (other->provider != choice->provider)
            return arena_printf(
                arena, "%s and %s differ, but %s must come from one provider. Set only one.",
                choice->variable, other->variable, group->label);
    }
    return NULL;
}

// A follower takes its group's forced provider where it can, unless it is forced itself.
static void follow_group(struct arena *arena, const struct plan_input *input,
                         const struct plan *plan, struct plan_decision *decision) {
    const struct table_group *group = decision->op->follows;
    if (!group || decision->forced.variable)
        return;
    const struct plan_choice *choice =
        &plan->decisions.items[group->members.items[0]->index].forced;
    if (choice->variable &&
        offer_of(arena, input, decision->op, choice->provider).state != OFFER_UNUSABLE)
        decision->forced = (struct plan_choice){choice->variable, choice->provider, NULL, NULL};
}

const char *choices_resolve(struct arena *arena, const struct plan_input *input,
                            struct plan *plan) {
    const char *error = NULL;
    for (size_t i = 0; !error && i < input->settings.count; i++)
        error = apply_setting(arena, input, input->settings.items[i], plan);
    for (size_t i = 0; !error && i < plan->decisions.count; i++)
        error = spread_to_group(arena, &plan->decisions.items[i], plan);
    for (size_t i = 0; !error && i < plan->decisions.count; i++)
        follow_group(arena, input, plan, &plan->decisions.items[i]);
    return error;
}
