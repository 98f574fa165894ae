// Who serves what: a pure function of the table, the probes' answers, the user's choices and a
// trial's profile. Configure, bridge_select() and doctor all call it.
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/core/table.h"

// Starts as {0}, which is no answer. That is a yes only for a candidate that needs nothing.
struct plan_answer {
    bool usable;
    const char *reason, *cause;    // why not; the cause is "absent" if nothing comes close
    const char *library, *mangled; // where its function is
    bool in_headers;               // only the vendor's headers can declare that function
};

// A variable that the user set to force a provider.
struct plan_setting {
    const char *variable, *value;
};

struct plan_input {
    const struct table *table;
    const struct plan_answer *answers; // by candidate
    struct {
        LIST_OF(struct plan_setting);
    } settings;
    const char *setting_prefix; // followed by an operator's name in capitals, it names a variable
    // Each operator gets one source and no trial: a setting names a source, and none is an error.
    bool single_source;
    const char *vendor_namespace;       // a failure in it says more than one elsewhere; or NULL
    const char *no_card_reason;         // set if all calls will be in host memory
    const struct plan_profile *profile; // or NULL
};

struct plan_choice {
    const char *variable; // NULL if nothing is forced
    const struct table_provider *provider;
    const struct table_candidate *candidate; // if a source was named
    const char *reading;                     // or NULL
};

struct plan_rejection {
    const char *name; // a provider's; with `single_source`, a source's
    const char *reason;
};

struct plan_rejections {
    LIST_OF(struct plan_rejection);
};

struct plan_decision {
    const struct table_operator *op;
    struct plan_choice forced;
    struct table_candidates compiled;
    struct table_candidates untried_route; // the route that the library falls back on
    struct table_candidates route;         // what a call tries, in order
    struct plan_rejections rejected;
    bool awaits_trial; // a provider is compiled and held back
    // From the profile: whether the pick was found right, with which reading, and what was wrong.
    bool proven;
    const char *reading;
    struct strings findings;
};

struct plan {
    struct {
        LIST_OF(struct plan_decision);
    } decisions; // by operator
    struct strings warnings;
    const char *error; // if set, the rest is incomplete
};

struct plan plan_make(struct arena *arena, const struct plan_input *input);

// The route's first candidate that serves every shape, or NULL.
const struct table_candidate *plan_pick(const struct plan_decision *decision);
// The names of the route's other providers.
struct strings plan_fallbacks(struct arena *arena, const struct plan_decision *decision);
// The reason recorded under this name, or NULL.
const char *plan_reason(const struct plan_rejections *rejected, const char *name);
// "VARIABLE forces provider."
const char *plan_choice_text(struct arena *arena, const struct plan_choice *choice);
// Whether it has kernels for the card, or leaves the work to other operators.
bool plan_serves_card(const struct table_provider *provider);
bool plan_compiles(const struct plan *plan, const struct table_provider *provider);

#endif
