#include "judge/contest.h"

#include "judge/launch.h"

#include <signal.h>
#include <stdlib.h>

// One worker's job, with an entry for each of its contestants.
struct contest {
    struct trial *trial;
    struct job job;
    struct entries entries;
    unsigned settled;               // the cases that need no other worker
    const struct record *last_call; // NULL before the first
    bool is_in_call, found_wrong;
};

static void enter_contest(struct contest *contest, struct entry *entry, unsigned cases) {
    struct arena *arena = contest->trial->arena;
    LIST_PUSH(arena, &contest->entries, entry);
    LIST_PUSH(arena, &contest->job.contestants, (struct contestant){entry->name, cases});
}

static int case_in(const struct record *record) {
    return (int)record_index(record, 1, CASE_COUNT);
}

static struct result *result_in(const struct contest *contest, const struct record *record) {
    size_t contestant = record_index(record, 2, contest->entries.count);
    return &contest->entries.items[contestant]->fresh[case_in(record)];
}

static void set_verdict(struct contest *contest, struct result *result, enum verdict verdict,
                        const char *detail) {
    *result = (struct result){
        .verdict = verdict, .detail = detail, .input_key = contest->trial->input_key};
    contest->found_wrong |= verdict == VERDICT_WRONG;
}

static void take_verdict(struct contest *contest, const struct record *record) {
    enum verdict verdict = verdict_named(record->field[3]);
    const char *detail = verdict == VERDICT_RIGHT
                             ? arena_printf(contest->trial->arena, "%s inputs", record->field[4])
                             : record->field[5];
    set_verdict(contest, result_in(contest, record), verdict, detail);
}

static void take_yardstick(struct contest *contest, const struct record *record) {
    struct trial *trial = contest->trial;
    struct yardstick *yardstick =
        &trial->yardsticks[contest->job.op][case_in(record)][record_index(record, 2, MAX_SHAPES)];
    double last = strtod(record->field[5], NULL);
    if (record_is(record, "stage"))
        LIST_PUSH(trial->arena, &yardstick->stages,
                  (struct stage){record->field[3], record->field[4], last});
    else
        *yardstick = (struct yardstick){.bytes = strtod(record->field[3], NULL),
                                        .copy_seconds = strtod(record->field[4], NULL),
                                        .empty_seconds = last};
}

static void take_record(struct contest *contest, const struct record *record) {
    contest->is_in_call = record_is(record, "calling");
    if (contest->is_in_call)
        contest->last_call = record;
    else if (record_is(record, "verdict"))
        take_verdict(contest, record);
    else if (record_is(record, "time"))
        result_in(contest, record)->times[record_index(record, 3, MAX_SHAPES)] =
            spread_parse(record->field[4]);
    else if (record_is(record, "copy") || record_is(record, "stage"))
        take_yardstick(contest, record);
    else if (record_is(record, "timed"))
        contest->settled |= 1U << case_in(record);
}

// SIGKILL comes from outside, mostly from the kernel for want of memory. A crash between calls
// counts against a candidate that was alone in its process, which it must have spoiled.
static void blame_last_call(struct contest *contest, const struct answer *answer) {
    const struct child_result *child = &answer->child;
    int signal = child->end == CHILD_SIGNALLED ? child->code : 0;
    bool hung = signal == SIGALRM || child->end == CHILD_TIMED_OUT;
    bool spoiled = contest->entries.count == 1 && (signal == SIGSEGV || signal == SIGABRT);
    if (!contest->last_call || answer->fatal || signal == SIGKILL ||
        !(contest->is_in_call || spoiled))
        return;
    struct arena *arena = contest->trial->arena;
    const char *what =
        hung ? arena_printf(arena, "hang: a call did not return within %g s", contest->job.seconds)
             : arena_printf(arena, "crash: %s", answer_failure(arena, answer));
    set_verdict(contest, result_in(contest, contest->last_call), VERDICT_WRONG,
                arena_printf(arena, "%s, at %s", what, contest->last_call->field[3]));
}

static struct answer run_contest(struct contest *contest, const char *profile) {
    struct answer answer = launch(contest->trial, &contest->job, profile);
    for (size_t i = 0; i < answer.records.count; i++)
        take_record(contest, &answer.records.items[i]);
    if (!answer.finished)
        blame_last_call(contest, &answer);
    return answer;
}

static unsigned cases_with(const struct entry *entry, enum verdict verdict) {
    unsigned cases = 0;
    for (int index = 0; index < CASE_COUNT; index++)
        cases |= (unsigned)(entry->fresh[index].verdict == verdict) << index;
    return cases & entry->chosen;
}

static void skip_card_cases(struct trial *trial, struct entry *entry) {
    for (int index = 0; index < CASE_COUNT; index++)
        if (has_case(entry->chosen, index) && case_device(index) != IXB_DEVICE_CPU)
            entry->fresh[index] = (struct result){
                .verdict = VERDICT_NOT_RUN,
                .detail = arena_printf(trial->arena, "no usable card: %s", trial->clocks.no_card),
                .input_key = trial->input_key};
}

void contest_check(struct trial *trial, enum operator_id op, struct entry *entry,
                   const char *profile) {
    if (trial->clocks.no_card)
        skip_card_cases(trial, entry);
    for (unsigned left = 0; (left = cases_with(entry, VERDICT_UNTRIED)) != 0;) {
        struct contest contest = {.trial = trial, .job = launch_job(trial, "check", op)};
        enter_contest(&contest, entry, left);
        struct answer answer = run_contest(&contest, profile);
        if (cases_with(entry, VERDICT_UNTRIED) == left)
            set_verdict(&contest, &entry->fresh[__builtin_ctz(left)], VERDICT_NOT_RUN,
                        answer_failure(trial->arena, &answer));
    }
}

// When one goes wrong, the others start that case again without it.
void contest_time(struct trial *trial, enum operator_id op, const char *profile) {
    const struct entries *entries = &trial->entries[op];
    for (unsigned settled = 0;;) {
        struct contest contest = {.trial = trial, .job = launch_job(trial, "time", op)};
        unsigned left = 0;
        for (size_t i = 0; i < entries->count; i++) {
            unsigned cases = cases_with(entries->items[i], VERDICT_RIGHT) & ~settled;
            if (cases)
                enter_contest(&contest, entries->items[i], cases);
            left |= cases;
        }
        if (!left)
            return;
        run_contest(&contest, profile);
        settled |= contest.settled;
        if (!contest.found_wrong && !contest.settled)
            settled |= 1U << __builtin_ctz(left);
    }
}
