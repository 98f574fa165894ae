#include "core/dispatch.h"

#include "core/route.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local const char *last_candidate;
static atomic_bool aten_was_logged[OPERATOR_COUNT];

struct reasons {
    char text[1536];
};

static const char *refusal(const struct route_step *step, const struct op_call *call) {
    if (!(step->cases & route_case(call->type, call->layout)))
        return "the trial did not prove it for this type and layout";
    const struct op_kernel *kernel = step->candidate->kernel;
    return kernel->declines ? kernel->declines(call) : NULL;
}

static void add_reason(struct reasons *reasons, const char *who, const char *why) {
    size_t used = strlen(reasons->text);
    snprintf(reasons->text + used, sizeof reasons->text - used, "%s%s%s%s", used ? "; " : "", who,
             *who ? ": " : "", why);
}

/* Why the first `passed` steps, and the providers that configure turned down, did not serve. */
static struct reasons reasons_for(const struct route *route, size_t passed,
                                  const struct op_call *call) {
    struct reasons reasons = {""};
    for (size_t i = 0; i < passed; i++)
        add_reason(&reasons, route->steps[i].candidate->name, refusal(&route->steps[i], call));
    if (route->chosen)
        add_reason(&reasons, "",
                   passed ? "ixb_choose_provider allows no other"
                          : "the one chosen with ixb_choose_provider takes other memory");
    else if (*rejection_reasons[call->op])
        add_reason(&reasons, "", rejection_reasons[call->op]);
    return reasons;
}

static ixb_status admit_aten(const struct route *route, size_t index, const struct op_call *call) {
    const char *setting = getenv("IXBRIDGE_STRICT");
    bool strict = setting && *setting && strcmp(setting, "0") != 0;
    if (!strict && atomic_exchange(&aten_was_logged[call->op], true))
        return IXB_OK;
    struct reasons reasons = route->steps[index].candidate->role == ROLE_FORCED
                                 ? (struct reasons){"it was forced at configure time"}
                                 : reasons_for(route, index, call);
    if (strict)
        return call_fail(call, IXB_STRICT, "IXBRIDGE_STRICT forbids the fall back to aten (%s)",
                         reasons.text);
    log_line("%s runs on aten, PyTorch's own operators (%s)", ixb_operator_name(call->op),
             reasons.text);
    return IXB_OK;
}

ixb_status dispatch(const struct op_call *call) {
    struct route spare;
    const struct route *route = route_find(call->op, call->device.device_type, &spare);
    for (size_t i = 0; i < route->count; i++) {
        if (refusal(&route->steps[i], call))
            continue;
        const struct candidate *candidate = route->steps[i].candidate;
        if (!route->chosen && strcmp(candidate->provider, "aten") == 0) {
            ixb_status admitted = admit_aten(route, i, call);
            if (admitted != IXB_OK)
                return admitted;
        }
        ixb_status status = candidate->kernel->run(call, candidate->reading);
        last_candidate = candidate->name;
        return status;
    }
    return call_fail(call, IXB_UNSUPPORTED,
                     "no provider takes this %s call on %s memory (%s). See bridge-report.json, or "
                     "run `bridgecheck doctor`",
                     element_name(call->type),
                     call->device.device_type == IXB_DEVICE_CPU ? "host" : "device",
                     reasons_for(route, route->count, call).text);
}

void dispatch_forget_last(void) {
    last_candidate = NULL;
}

const char *ixb_last_candidate(void) {
    return last_candidate;
}
