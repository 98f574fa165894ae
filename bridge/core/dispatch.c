#include "core/dispatch.h"

#include "core/route.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local const char *last_candidate;
static atomic_bool fallback_was_logged[OPERATOR_COUNT];
static _Atomic uint64_t calls_served[OPERATOR_COUNT * ROUTE_MAX_CANDIDATES]; /* by candidate */

struct reasons {
    char text[1536];
};

static void add_reason(struct reasons *reasons, const char *who, const char *why) {
    size_t used = strlen(reasons->text);
    snprintf(reasons->text + used, sizeof reasons->text - used, "%s%s%s%s", used ? "; " : "", who,
             *who ? ": " : "", why);
}

/* Why the first `passed` candidates, and the providers that configure turned down, did not serve.
 */
static struct reasons reasons_for(const struct route *route, size_t passed,
                                  const struct op_call *call) {
    struct reasons reasons = {""};
    for (size_t i = 0; i < passed; i++)
        add_reason(&reasons, route->candidates[i]->name,
                   route_refusal(route, route->candidates[i], call));
    for (size_t i = 0; i < route->wrong_count; i++)
        add_reason(&reasons, route->wrong[i]->name, "the trial found it wrong");
    if (route->chosen)
        add_reason(&reasons, "",
                   passed || route->wrong_count
                       ? "ixb_choose_provider allows no other"
                       : "the one chosen with ixb_choose_provider takes other memory");
    else if (route->blocked)
        add_reason(&reasons, "", "that provider was forced at configure time");
    else if (route->profiled)
        add_reason(&reasons, "", "the trial's profile sets this order");
    else if (*rejection_reasons[call->op])
        add_reason(&reasons, "", rejection_reasons[call->op]);
    return reasons;
}

static bool is_strict(void) {
    const char *setting = getenv("IXBRIDGE_STRICT");
    return setting && *setting && strcmp(setting, "0") != 0;
}

/* A profile may put the fallback first for its speed alone. A strict call then goes to the next. */
static bool gives_way(const struct route *route, size_t index, const struct op_call *call) {
    if (!route->profiled || route->candidates[index]->role == ROLE_FORCED || !is_strict())
        return false;
    while (++index < route->count)
        if (!route_refusal(route, route->candidates[index], call))
            return true;
    return false;
}

static ixb_status admit_fallback(const struct route *route, size_t index,
                                 const struct op_call *call) {
    bool strict = is_strict();
    if (!strict && atomic_exchange(&fallback_was_logged[call->op], true))
        return IXB_OK;
    struct reasons reasons = route->candidates[index]->role == ROLE_FORCED
                                 ? (struct reasons){"it was forced at configure time"}
                                 : reasons_for(route, index, call);
    const char *provider = route->candidates[index]->provider;
    if (strict)
        return call_fail(call, IXB_STRICT, "IXBRIDGE_STRICT forbids the fall back to %s (%s)",
                         provider, reasons.text);
    log_line("%s runs on %s, PyTorch's own operators (%s)", ixb_operator_name(call->op), provider,
             reasons.text);
    return IXB_OK;
}

ixb_status dispatch(const struct op_call *call) {
    struct route spare;
    int case_index = case_of(call->device.device_type, call->type, call->layout);
    const struct route *route = route_find(call->op, case_index, &spare);
    for (size_t i = 0; i < route->count; i++) {
        const struct candidate *candidate = route->candidates[i];
        if (route_refusal(route, candidate, call))
            continue;
        if (!route->chosen && (candidate->provider_traits & PROVIDER_fallback)) {
            if (gives_way(route, i, call))
                continue;
            ixb_status admitted = admit_fallback(route, i, call);
            if (admitted != IXB_OK)
                return admitted;
        }
        ixb_status status = candidate->kernel->run(call, candidate->reading);
        last_candidate = candidate->name;
        if (status == IXB_OK)
            atomic_fetch_add_explicit(&calls_served[candidate - candidates], 1,
                                      memory_order_relaxed);
        return status;
    }
    return call_fail(call, IXB_UNSUPPORTED,
                     "no provider takes this %s call on %s memory (%s). See bridge-report.json, or "
                     "run `bridgecheck doctor`",
                     element_name(call->type),
                     call->device.device_type == IXB_DEVICE_CPU ? "host" : "device",
                     reasons_for(route, route->count, call).text);
}

uint64_t dispatch_calls_served(const struct candidate *candidate) {
    return atomic_load_explicit(&calls_served[candidate - candidates], memory_order_relaxed);
}

void dispatch_forget_last(void) {
    last_candidate = NULL;
}

const char *ixb_last_candidate(void) {
    return last_candidate;
}
