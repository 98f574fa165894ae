#include "core/dispatch.h"

#include "core/capture.h"
#include "core/first_call.h"
#include "core/first_call_run.h"
#include "core/profile_record.h"
#include "core/size_class.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local const char *last_candidate;
static _Thread_local bool proven_only;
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

/* One call's way along its route. */
struct search {
    const struct op_call *call;
    const struct op_call *asked; /* what candidates may decline: the call, or it in a capture */
    const struct route *route;
    size_t index;                              /* of the candidate in question */
    const char *why_not[ROUTE_MAX_CANDIDATES]; /* for each one before it */
    bool is_forced_out;                        /* that one is forced, and has failed its check */
    bool is_unproven; /* ixb_proven_only has kept the call from the last one asked */
    bool takes_slow;  /* no faster candidate was left */
};

/* Why the candidates so far, and the providers that configure turned down, did not serve. */
static struct reasons reasons_for(const struct search *search) {
    const struct route *route = search->route;
    struct reasons reasons = {""};
    for (size_t i = 0; i < search->index; i++)
        add_reason(&reasons, route->candidates[i]->name, search->why_not[i]);
    for (size_t i = 0; i < route->wrong_count; i++)
        add_reason(&reasons, route->wrong[i]->name, "the trial found it wrong");
    if (search->is_unproven)
        return reasons;
    if (route->chosen)
        add_reason(&reasons, "",
                   search->index || route->wrong_count
                       ? "ixb_choose_provider allows no other"
                       : "the one chosen with ixb_choose_provider takes other memory");
    else if (route->blocked || search->is_forced_out)
        add_reason(&reasons, "", "that provider was forced at configure time");
    else if (route->profiled)
        add_reason(&reasons, "", "the trial's profile sets this order");
    else if (*rejection_reasons[search->call->op])
        add_reason(&reasons, "", rejection_reasons[search->call->op]);
    return reasons;
}

static bool is_strict(void) {
    const char *setting = getenv("IXBRIDGE_STRICT");
    return setting && *setting && strcmp(setting, "0") != 0;
}

static bool is_fallback(const struct search *search) {
    return !search->route->chosen &&
           (search->route->candidates[search->index]->provider_traits & PROVIDER_fallback);
}

void ixb_proven_only(bool on) {
    proven_only = on;
}

/* NULL, or why ixb_proven_only keeps a call from the candidate. A vendor's function, which has a
 * symbol, is what the caller would have run anyway. A composed operator's stages are each asked. */
static const char *lacks_proof(const struct route *route, const struct candidate *candidate) {
    if (!proven_only || route->chosen || candidate->role == ROLE_FORCED || candidate->symbol ||
        (candidate->provider_traits & (PROVIDER_composed | PROVIDER_reference)))
        return NULL;
    if (candidate->provider_traits & PROVIDER_fallback)
        return "it is only a fallback";
    return route_has_proven(route, candidate) ? NULL : "no trial has passed it";
}

/* Whether a later candidate takes the call. One with any of the `unwanted` traits does not count.
 */
static bool has_successor(const struct search *search, unsigned unwanted) {
    const struct route *route = search->route;
    for (size_t i = search->index + 1; i < route->count; i++)
        if (!(route->candidates[i]->provider_traits & unwanted) &&
            !route_refusal(route, route->candidates[i], search->asked))
            return true;
    return false;
}

static const char slow_reason[] = "a later candidate is likely faster for a call this large";

/* NULL, or why the candidate leaves a call that it takes to a later one. */
static const char *gives_way(const struct search *search) {
    const struct route *route = search->route;
    const struct candidate *candidate = route->candidates[search->index];
    if (route->chosen || candidate->role == ROLE_FORCED)
        return NULL;
    /* A profile may put the fallback first for its speed alone. */
    if (is_fallback(search) && route->profiled && is_strict() && has_successor(search, 0))
        return "IXBRIDGE_STRICT passes it over";
    const struct op_kernel *kernel = candidate->kernel;
    if (!search->takes_slow && !route->timed && kernel->is_slow &&
        search->call->device.device_type != IXB_DEVICE_CPU && kernel->is_slow(search->call) &&
        has_successor(search, is_strict() ? PROVIDER_fallback : 0))
        return slow_reason;
    return NULL;
}

/* Leaves `index` at the candidate that serves, or past the last that was asked. */
static ixb_status find_server(struct search *search, const struct candidate **server) {
    const struct route *route = search->route;
    for (; search->index < route->count && !search->is_forced_out; search->index++) {
        const struct candidate *candidate = route->candidates[search->index];
        const char **why_not = &search->why_not[search->index];
        *why_not = route_refusal(route, candidate, search->asked);
        *why_not = *why_not ? *why_not : gives_way(search);
        if (*why_not)
            continue;
        /* That ends the search, since a later candidate may be slower than the caller's own. */
        *why_not = lacks_proof(route, candidate);
        search->is_unproven = *why_not != NULL;
        if (search->is_unproven) {
            search->index++;
            break;
        }
        ixb_status status = first_call_admit(route, candidate, search->call, why_not);
        if (status != IXB_OK || !*why_not) {
            *server = candidate;
            return status;
        }
        search->is_forced_out = candidate->role == ROLE_FORCED;
    }
    return IXB_OK;
}

/* A slow candidate serves after all if those that it gave way to have failed their checks. */
static ixb_status find_any_server(struct search *search, const struct candidate **server) {
    ixb_status status = find_server(search, server);
    for (size_t i = 0; !*server && !search->is_unproven && i < search->index; i++)
        if (search->why_not[i] == slow_reason) {
            search->index = i;
            search->takes_slow = true;
            return find_server(search, server);
        }
    return status;
}

static ixb_status admit_fallback(const struct search *search) {
    const struct op_call *call = search->call;
    const struct candidate *candidate = search->route->candidates[search->index];
    bool strict = is_strict();
    if (!strict && atomic_exchange(&fallback_was_logged[call->op], true))
        return IXB_OK;
    struct reasons reasons = candidate->role == ROLE_FORCED
                                 ? (struct reasons){"it was forced at configure time"}
                                 : reasons_for(search);
    if (strict)
        return call_fail(call, IXB_STRICT, "IXBRIDGE_STRICT forbids the fall back to %s (%s)",
                         candidate->provider, reasons.text);
    log_line("%s runs on %s, PyTorch's own operators (%s)", ixb_operator_name(call->op),
             candidate->provider, reasons.text);
    return IXB_OK;
}

static bool is_before_corex_4;

static void read_sdk_version(void) {
    char version[RECORD_VALUE_SIZE];
    record_value(ixb_build_record(), "corex", version);
    long major = strtol(version, NULL, 10);
    is_before_corex_4 = major > 0 && major < 4;
}

/* On CoreX 3.2, cuBLAS is reported to fail under capture, and a graph of more than 128 nodes to
 * overrun a buffer in the driver. No probe could find that out safely. */
static bool is_unsafe_capture(const struct op_call *call) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (call->device.device_type == IXB_DEVICE_CPU || !call->stream)
        return false;
    pthread_once(&once, read_sdk_version);
    return is_before_corex_4 && is_being_captured(call->stream);
}

/* A caller runs a call once before capturing it, so that it has been checked. If the candidate that
 * serves it now declines a capture, the one that will serve it then needs its check too. */
static void check_for_capture(const struct search *served) {
    const struct op_kernel *kernel = served->route->candidates[served->index]->kernel;
    if (!kernel->declines)
        return;
    struct op_call captured = *served->call;
    captured.stream = &capture_stand_in;
    if (!kernel->declines(&captured))
        return;
    /* A check that cannot run, as on a full card, is tried again ever more rarely. */
    static atomic_uint calls_since_failure[OPERATOR_COUNT];
    atomic_uint *waited = &calls_since_failure[captured.op];
    unsigned calls = *waited ? (*waited)++ : 0;
    if (calls & (calls - 1))
        return;
    struct search search = {.call = served->call, .asked = &captured, .route = served->route};
    const struct candidate *successor = NULL;
    struct error_text callers_error = error_save();
    bool has_failed = find_any_server(&search, &successor) != IXB_OK;
    *waited = has_failed ? calls + 1 : 0;
    if (has_failed)
        error_restore(&callers_error); /* the capture will say so, if one comes */
}

static ixb_status serve(const struct op_call *call) {
    struct route spare;
    int case_index = case_of(call->device.device_type, call->type, call->layout);
    struct search search = {.call = call,
                            .asked = call,
                            .route =
                                route_find(call->op, case_index, call_size_class(call), &spare)};
    if (search.route->fault)
        return call_fail(call, IXB_UNSUPPORTED, "%s", search.route->fault);
    const struct candidate *candidate = NULL;
    ixb_status status = find_any_server(&search, &candidate);
    /* A check has found no memory. Nothing is written, so such a caller can use its own function.
     */
    if (proven_only && status == IXB_OUT_OF_MEMORY)
        status = IXB_UNSUPPORTED;
    if (!candidate)
        return call_fail(call, IXB_UNSUPPORTED,
                         "no provider takes this %s call on %s memory (%s). See "
                         "bridge-report.json, or run `bridgecheck doctor`",
                         element_name(call->type),
                         call->device.device_type == IXB_DEVICE_CPU ? "host" : "device",
                         reasons_for(&search).text);
    if (status == IXB_OK && is_fallback(&search))
        status = admit_fallback(&search);
    if (status != IXB_OK)
        return status;
    check_for_capture(&search);
    status = candidate->kernel->run(call, candidate->reading);
    last_candidate = candidate->name;
    if (status == IXB_OK)
        atomic_fetch_add_explicit(&calls_served[candidate - candidates], 1, memory_order_relaxed);
    return status;
}

ixb_status dispatch(const struct op_call *call) {
    if (call->stream == &check_held_call) {
        check_held_call = *call;
        return IXB_OK;
    }
    if (call->is_reference)
        return check_reference(call);
    if (is_unsafe_capture(call))
        return call_fail(call, IXB_UNSUPPORTED,
                         "a graph is being captured, which on CoreX 3 is reported to break cuBLAS "
                         "and to overrun a buffer in the driver. Run without graphs, as with "
                         "vLLM's --enforce-eager, or use CoreX 4");
    return serve(call);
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
