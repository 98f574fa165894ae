#include "core/first_call.h"

#include "core/capture.h"
#include "core/first_call_reach.h"
#include "core/first_call_run.h"
#include "core/profile_text.h"
#include "inputs/problem.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    VERDICT_LISTS = 1024,
    REASON_SIZE = 480,
};

/* One check's outcome. It is complete before it joins its list, and is never changed or freed. */
struct check_verdict {
    const struct check_verdict *next;
    const struct candidate *candidate;
    int case_index, device_id;
    struct likeness like;
    char why_not[]; /* "" if it passed */
};

/* What the checks have shown of one candidate in one case. */
struct standing {
    _Atomic(const char *) wrong; /* the reason, or NULL */
    atomic_bool has_passed;
    bool was_logged;
};

/* Calls read these without a lock. Only the holder of `checking` writes them, so that checks run
 * one at a time and none runs twice. */
static _Atomic(const struct check_verdict *) verdicts[VERDICT_LISTS];
static struct standing standings[OPERATOR_COUNT * ROUTE_MAX_CANDIDATES][CASE_COUNT];
static atomic_bool has_wrong_partner;
static pthread_mutex_t checking = PTHREAD_MUTEX_INITIALIZER;

static pthread_once_t set_up_once = PTHREAD_ONCE_INIT;
static bool is_switched_off;

/* The vendor's code may fork during its check, as a run-time compiler does. */
static _Thread_local int lock_depth;

static void lock_checks(void) {
    if (lock_depth++ == 0)
        pthread_mutex_lock(&checking);
}

static void unlock_checks(void) {
    if (--lock_depth == 0)
        pthread_mutex_unlock(&checking);
}

static void set_up_checks(void) {
    is_switched_off = string_equal(getenv("IXBRIDGE_CHECK"), "0");
    /* A child that was forked during a check would find the lock taken for good. */
    pthread_atfork(lock_checks, unlock_checks, unlock_checks);
}

static struct standing *standing_of(const struct candidate *candidate, int case_index) {
    return &standings[candidate - candidates][case_index];
}

static int case_of_call(const struct op_call *call) {
    return case_of(call->device.device_type, call->type, call->layout);
}

static _Atomic(const struct check_verdict *) *list_for(const struct candidate *candidate,
                                                       const struct likeness *like) {
    const struct shape *shape = &like->shape;
    int64_t sizes[] = {candidate - candidates, shape->tokens,
                       shape->hidden + shape->longest_context, shape->intermediate + shape->heads};
    return &verdicts[(profile_hash(0, sizes, sizeof sizes) >> 32) % VERDICT_LISTS];
}

static const struct check_verdict *find_verdict(const struct candidate *candidate,
                                                const struct op_call *call,
                                                const struct likeness *like) {
    const struct check_verdict *each = atomic_load(list_for(candidate, like));
    while (each && (each->candidate != candidate || each->case_index != case_of_call(call) ||
                    each->device_id != call->device.device_id ||
                    memcmp(&each->like, like, sizeof *like) != 0))
        each = each->next;
    return each;
}

/* NULL if there is no memory for it. */
static const struct check_verdict *keep_verdict(const struct candidate *candidate,
                                                const struct op_call *call,
                                                const struct likeness *like, const char *why_not) {
    struct check_verdict *verdict = malloc(sizeof *verdict + strlen(why_not) + 1);
    if (!verdict)
        return NULL;
    *verdict = (struct check_verdict){atomic_load(list_for(candidate, like)), candidate,
                                      case_of_call(call), call->device.device_id, *like};
    memcpy(verdict->why_not, why_not, strlen(why_not) + 1);
    atomic_store(list_for(candidate, like), verdict);
    return verdict;
}

static bool is_partner(enum operator_id op, enum operator_id other) {
    return op != other && operator_waits_with(op, other) && operator_has(op, OPERATOR_kv_cache) &&
           operator_has(other, OPERATOR_kv_cache);
}

/* The candidate of the same provider that would serve `op`, or NULL. Sets its route_proof. */
static const struct candidate *partner_for(const struct candidate *candidate, enum operator_id op,
                                           int case_index, const struct profile_inputs **proof) {
    struct route spare;
    const struct route *route = route_find(op, case_index, SIZE_DECODE, &spare);
    for (size_t i = 0; i < route->count; i++)
        if (strcmp(route->candidates[i]->provider, candidate->provider) == 0) {
            *proof = route_proof(route, route->candidates[i]);
            return route->candidates[i];
        }
    return NULL;
}

const char *first_call_objection(const struct candidate *candidate, int case_index) {
    const char *reason = atomic_load(&standing_of(candidate, case_index)->wrong);
    if (reason || !atomic_load(&has_wrong_partner))
        return reason;
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        const struct profile_inputs *proof = NULL;
        const struct candidate *partner =
            is_partner(candidate->op, op) ? partner_for(candidate, op, case_index, &proof) : NULL;
        if (partner && atomic_load(&standing_of(partner, case_index)->wrong))
            return "the first-call check found this provider's writer or reader of the KV cache "
                   "wrong, and they leave together";
    }
    return NULL;
}

bool first_call_has_passed(const struct candidate *candidate, int case_index) {
    return atomic_load(&standing_of(candidate, case_index)->has_passed);
}

static void describe_finding(char reason[REASON_SIZE], const struct finding *finding) {
    const char *what = finding->kind == FOUND_WRONG ? "the first-call check found it wrong"
                       : finding->kind == FOUND_REFUSED
                           ? "it failed on the first-call check's input"
                           : "it declines the first-call check's input";
    snprintf(reason, REASON_SIZE, "%s (%s)", what, finding->detail);
}

/* Wrong values put a candidate out of the whole case. Other failures hold for one likeness. */
static void note_failure(const struct candidate *candidate, int case_index,
                         const struct finding *finding) {
    struct standing *standing = standing_of(candidate, case_index);
    char reason[REASON_SIZE];
    describe_finding(reason, finding);
    bool is_wrong = finding->kind == FOUND_WRONG;
    if (is_wrong || !standing->was_logged)
        log_line("%s is left out of %s %s calls: %s. Run ixbridge-trial for a full report",
                 candidate->name, is_wrong ? "all" : "some", case_name(case_index), reason);
    standing->was_logged = true;
    if (!is_wrong)
        return;
    const char *kept = strdup(reason);
    atomic_store(&standing->wrong, kept ? kept : "the first-call check found it wrong");
    if (operator_table[candidate->op].group)
        atomic_store(&has_wrong_partner, true);
}

/* Checks the provider's other half of the KV cache, so that both leave before either has touched
 * the caller's. A half that declines this cache is no fault: the other is held to the host's byte
 * layout, so any provider can stand in for it. `subject` becomes the one that failed. */
static struct finding check_partners(const struct candidate **subject, const struct op_call *call) {
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        const struct profile_inputs *proof = NULL;
        const struct candidate *partner =
            is_partner(call->op, op) ? partner_for(*subject, op, case_of_call(call), &proof) : NULL;
        if (!partner)
            continue;
        struct likeness like = {0};
        like_cache_partner(call, op, &like);
        const struct check_verdict *known = find_verdict(partner, call, &like);
        if ((known && !*known->why_not) || trial_reaches(proof, op, &like))
            continue;
        struct finding finding = check_run(partner, call, &like);
        if (finding.kind > FOUND_DECLINED) {
            *subject = partner;
            return finding;
        }
        if (finding.kind == FOUND_RIGHT)
            keep_verdict(partner, call, &like, "");
    }
    return (struct finding){.kind = FOUND_RIGHT};
}

static ixb_status fail_unchecked(const struct candidate *candidate, const struct op_call *call,
                                 ixb_status status, const char *detail) {
    return call_fail(call, status,
                     "%s has not been checked for such a call, and the check cannot run (%s). If a "
                     "graph is being captured, run the call once before the capture",
                     candidate->name, detail);
}

static ixb_status check_under_lock(const struct route *route, const struct candidate *candidate,
                                   const struct op_call *call, const struct likeness *like,
                                   const char **why_not) {
    int case_index = case_of_call(call);
    *why_not = first_call_objection(candidate, case_index);
    const struct check_verdict *verdict = find_verdict(candidate, call, like);
    if (*why_not || verdict) { /* another thread was quicker */
        *why_not = *why_not || !*verdict->why_not ? *why_not : verdict->why_not;
        return IXB_OK;
    }
    const struct candidate *subject = candidate;
    struct finding finding = {.kind = FOUND_RIGHT};
    if (!trial_reaches(route_proof(route, candidate), call->op, like))
        finding = check_likeness(candidate, call, *like);
    if (finding.kind == FOUND_RIGHT)
        finding = check_partners(&subject, call);
    /* Where no check is possible, a trial's word stands. */
    if (route_has_proven(route, candidate) &&
        (finding.kind == FOUND_NOTHING || finding.kind == FOUND_DECLINED))
        finding.kind = FOUND_RIGHT;
    if (finding.kind == FOUND_NOTHING)
        return fail_unchecked(candidate, call, finding.status, finding.detail);
    char reason[REASON_SIZE] = "";
    if (finding.kind != FOUND_RIGHT) {
        note_failure(subject, case_index, &finding);
        describe_finding(reason, &finding);
    }
    if (finding.kind == FOUND_WRONG) {
        *why_not = first_call_objection(candidate, case_index);
        if (*why_not)
            return IXB_OK;
    }
    verdict = keep_verdict(candidate, call, like, reason);
    if (!verdict)
        return fail_unchecked(candidate, call, IXB_OUT_OF_MEMORY, "out of memory on the host");
    if (*reason)
        *why_not = verdict->why_not;
    else
        atomic_store(&standing_of(candidate, case_index)->has_passed, true);
    return IXB_OK;
}

ixb_status first_call_admit(const struct route *route, const struct candidate *candidate,
                            const struct op_call *call, const char **why_not) {
    *why_not = NULL;
    if (!candidate_needs_proof(candidate))
        return IXB_OK;
    pthread_once(&set_up_once, set_up_checks);
    if (is_switched_off)
        return IXB_OK;
    *why_not = first_call_objection(candidate, case_of_call(call));
    if (*why_not)
        return IXB_OK;
    if (!operator_trial(call->op)->shrink) {
        if (!route_has_proven(route, candidate))
            *why_not = "no trial has passed it, and the first-call check has no input for it";
        return IXB_OK;
    }
    struct likeness like = {0};
    operator_trial(call->op)->shrink(call, &like);
    const struct check_verdict *verdict = find_verdict(candidate, call, &like);
    if (verdict) {
        *why_not = *verdict->why_not ? verdict->why_not : NULL;
        return IXB_OK;
    }
    if (stream_capture(call->stream) == CAPTURE_YES)
        return route_has_proven(route, candidate)
                   ? IXB_OK
                   : fail_unchecked(candidate, call, IXB_UNSUPPORTED,
                                    "it would have to wait for the card");
    lock_checks();
    ixb_status status = check_under_lock(route, candidate, call, &like, why_not);
    unlock_checks();
    return status;
}
