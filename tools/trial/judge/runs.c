#include "judge/runs.h"

#include "judge/launch.h"

#include <signal.h>
#include <stdlib.h>

// One worker process. `candidates` are those of its job, in the same order.
struct run {
    struct trial *trial;
    struct job job;
    struct trial_candidates candidates;
    unsigned settled;               // the cases that need no other worker
    const struct record *last_call; // NULL before the first
    bool is_in_call, found_wrong;
};

static void add_to_run(struct run *run, struct trial_candidate *candidate, unsigned cases) {
    struct arena *arena = run->trial->arena;
    LIST_PUSH(arena, &run->candidates, candidate);
    LIST_PUSH(arena, &run->job.candidates, (struct job_candidate){candidate->name, cases});
}

static int case_in(const struct record *record) {
    return (int)record_index(record, 1, CASE_COUNT);
}

static struct trial_candidate *candidate_in(const struct run *run, const struct record *record) {
    return run->candidates.items[record_index(record, 2, run->candidates.count)];
}

static struct profile_result *result_in(const struct run *run, const struct record *record) {
    return &candidate_in(run, record)->fresh[case_in(record)];
}

static void set_verdict(struct run *run, struct profile_result *result, enum verdict verdict,
                        const char *detail) {
    *result = (struct profile_result){.verdict = verdict,
                                      .detail = detail,
                                      .input_key = run->trial->input_key,
                                      .inputs = run->trial->inputs};
    run->found_wrong |= verdict == VERDICT_WRONG;
}

static void take_verdict(struct run *run, const struct record *record) {
    enum verdict verdict = verdict_named(record->field[3]);
    const char *detail = verdict == VERDICT_RIGHT
                             ? arena_printf(run->trial->arena, "%s inputs", record->field[4])
                             : record->field[5];
    set_verdict(run, result_in(run, record), verdict, detail);
}

static void take_refusal(struct run *run, const struct record *record) {
    refusals_add(run->trial->arena, &candidate_in(run, record)->fresh_refusals[case_in(record)],
                 (struct size_refusal){.size = record->field[3],
                                       .least = strtoll(record->field[4], NULL, 10),
                                       .most = strtoll(record->field[5], NULL, 10),
                                       .input_key = run->trial->input_key,
                                       .message = record->field[6]});
}

static void take_baseline(struct run *run, const struct record *record) {
    struct trial *trial = run->trial;
    struct baseline *baseline =
        &trial->baselines[run->job.op][case_in(record)][record_index(record, 2, MAX_SHAPES)];
    double last = strtod(record->field[5], NULL);
    if (record_is(record, "stage"))
        LIST_PUSH(trial->arena, &baseline->stages,
                  (struct stage){record->field[3], record->field[4], last});
    else
        *baseline = (struct baseline){.bytes = strtod(record->field[3], NULL),
                                      .copy_seconds = strtod(record->field[4], NULL),
                                      .empty_seconds = last};
}

static void take_record(struct run *run, const struct record *record) {
    run->is_in_call = record_is(record, "calling");
    if (run->is_in_call)
        run->last_call = record;
    else if (record_is(record, "verdict"))
        take_verdict(run, record);
    else if (record_is(record, "refusal"))
        take_refusal(run, record);
    else if (record_is(record, "time"))
        result_in(run, record)->times[record_index(record, 3, MAX_SHAPES)] =
            spread_parse(record->field[4]);
    else if (record_is(record, "copy") || record_is(record, "stage"))
        take_baseline(run, record);
    else if (record_is(record, "timed"))
        run->settled |= 1U << case_in(record);
}

// SIGKILL comes from outside, mostly from the kernel for want of memory. A crash between calls
// counts against a candidate only if it was alone in the process: it must have corrupted memory.
static void blame_last_call(struct run *run, const struct answer *answer) {
    const struct child_result *child = &answer->child;
    int signal = child->end == CHILD_SIGNALLED ? child->code : 0;
    bool hung = signal == SIGALRM || child->end == CHILD_TIMED_OUT;
    bool spoiled = run->candidates.count == 1 && (signal == SIGSEGV || signal == SIGABRT);
    if (!run->last_call || answer->fatal || signal == SIGKILL || !(run->is_in_call || spoiled))
        return;
    struct arena *arena = run->trial->arena;
    const char *what =
        hung ? arena_printf(arena, "hang: a call did not return within %g s", run->job.seconds)
             : arena_printf(arena, "crash: %s", answer_failure(arena, answer));
    set_verdict(run, result_in(run, run->last_call), VERDICT_WRONG,
                arena_printf(arena, "%s, at %s", what, run->last_call->field[3]));
}

static struct answer start_run(struct run *run, const char *profile) {
    struct answer answer = launch(run->trial, &run->job, profile);
    for (size_t i = 0; i < answer.records.count; i++)
        take_record(run, &answer.records.items[i]);
    if (!answer.finished)
        blame_last_call(run, &answer);
    return answer;
}

static unsigned cases_with(const struct trial_candidate *candidate, enum verdict verdict) {
    unsigned cases = 0;
    for (int index = 0; index < CASE_COUNT; index++)
        cases |= (unsigned)(candidate->fresh[index].verdict == verdict) << index;
    return cases & candidate->chosen;
}

static void skip_card_cases(struct trial *trial, struct trial_candidate *candidate) {
    for (int index = 0; index < CASE_COUNT; index++)
        if (has_case(candidate->chosen, index) && case_device(index) != IXB_DEVICE_CPU)
            candidate->fresh[index] = (struct profile_result){
                .verdict = VERDICT_NOT_RUN,
                .detail = arena_printf(trial->arena, "no usable card: %s", trial->clocks.no_card),
                .input_key = trial->input_key};
}

void run_checks(struct trial *trial, enum operator_id op, struct trial_candidate *candidate,
                const char *profile) {
    if (trial->clocks.no_card)
        skip_card_cases(trial, candidate);
    for (unsigned left = 0; (left = cases_with(candidate, VERDICT_UNTRIED)) != 0;) {
        struct run run = {.trial = trial, .job = launch_job(trial, "check", op)};
        add_to_run(&run, candidate, left);
        struct answer answer = start_run(&run, profile);
        if (cases_with(candidate, VERDICT_UNTRIED) == left)
            set_verdict(&run, &candidate->fresh[__builtin_ctz(left)], VERDICT_NOT_RUN,
                        answer_failure(trial->arena, &answer));
    }
}

// If a candidate fails while it is timed, a new worker times that case again without it.
void run_timings(struct trial *trial, enum operator_id op, const char *profile) {
    const struct trial_candidates *candidates = &trial->candidates[op];
    for (unsigned settled = 0;;) {
        struct run run = {.trial = trial, .job = launch_job(trial, "time", op)};
        unsigned left = 0;
        for (size_t i = 0; i < candidates->count; i++) {
            unsigned cases = cases_with(candidates->items[i], VERDICT_RIGHT) & ~settled;
            if (cases)
                add_to_run(&run, candidates->items[i], cases);
            left |= cases;
        }
        if (!left)
            return;
        start_run(&run, profile);
        settled |= run.settled;
        if (!run.found_wrong && !run.settled)
            settled |= 1U << __builtin_ctz(left);
    }
}
