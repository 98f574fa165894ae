#include "worker/attempt.h"

#include "inputs/compare.h"
#include "worker/api.h"
#include "worker/card.h"
#include "worker/reply.h"

static const struct outcome ALL_WELL = {NULL, NULL};

static int32_t home_of(const struct bench *bench, const struct operand *operand) {
    return operand->stays_on_host ? IXB_DEVICE_CPU : bench->device_type;
}

static struct outcome not_run(struct bench *bench, const char *what, const char *why) {
    return (struct outcome){"not-run", arena_printf(&bench->problem.arena, "%s: %s", what, why)};
}

static struct outcome found_wrong(struct bench *bench, const char *cause, const char *detail) {
    return (struct outcome){"wrong", arena_printf(&bench->problem.arena, "%s%.400s, at %s", cause,
                                                  detail, bench->label)};
}

// NULL if the operator has no candidate with that trait.
static const char *candidate_with(enum operator_id op, enum provider_trait trait) {
    const char *name = NULL;
    for (size_t i = 0; (name = api.candidate_name(operator_name(op), i)) != NULL; i++)
        if (api_candidate_has(op, name, trait))
            break;
    return name;
}

// Routes every operator to its reference provider, or back to its usual route. A composed operator
// has no reference of its own, but its stages then run on theirs.
static void choose_references(bool is_on) {
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        const char *name = is_on ? candidate_with(op, PROVIDER_reference) : NULL;
        if (is_on && !name)
            name = candidate_with(op, PROVIDER_composed);
        if (api.choose_provider(operator_name(op), name) != IXB_OK)
            reply("fatal\t%s", api.last_error());
    }
}

static void point_at(struct bench *bench, struct operand *operand, char *buffer,
                     int32_t device_type) {
    ptrdiff_t index = operand - bench->problem.operands;
    bench->tensors[index] = operand_tensor(operand, buffer, device_type);
    bench->arguments[index] = &bench->tensors[index];
}

static struct outcome compute_reference(struct bench *bench) {
    enum operator_id op = bench->problem.op;
    if (!candidate_with(op, PROVIDER_reference) && !candidate_with(op, PROVIDER_composed))
        return not_run(bench, "there is no host reference", operator_name(op));
    size_t largest = 1;
    FOR_EACH_OPERAND(each, &bench->problem) {
        each->wanted = each->before;
        if (each->use != USE_READ)
            each->wanted = arena_copy(&bench->problem.arena, each->before, each->bytes);
        point_at(bench, each, each->wanted, IXB_DEVICE_CPU);
        largest = each->bytes > largest ? each->bytes : largest;
    }
    if (bench->device_type != IXB_DEVICE_CPU)
        bench->download = arena_array(&bench->problem.arena, largest, 1);
    choose_references(true);
    ixb_status status = operator_trial(op)->call(&bench->problem, bench->arguments, NULL);
    choose_references(false);
    return status == IXB_OK ? ALL_WELL
                            : not_run(bench, "the host reference failed", api.last_error());
}

struct outcome bench_open(struct bench *bench, const struct job *job, int case_index,
                          const struct input *input) {
    *bench =
        (struct bench){.job = job, .label = input->label, .device_type = case_device(case_index)};
    limit_time(SETUP_SECONDS);
    reply("preparing\t%d", case_index);
    if (bench->device_type != IXB_DEVICE_CPU && card_open())
        return not_run(bench, "no usable card", card_open());
    problem_make(&bench->problem, &api.operators, job->op, case_index, input);
    struct outcome outcome = compute_reference(bench);
    FOR_EACH_OPERAND(each, &bench->problem) {
        each->live = memory_acquire(home_of(bench, each), each->bytes);
        if (!each->live)
            return not_run(bench, "out of memory", each->name);
        point_at(bench, each, each->live, home_of(bench, each));
    }
    return outcome;
}

void bench_close(struct bench *bench) {
    FOR_EACH_OPERAND(each, &bench->problem) {
        memory_release(home_of(bench, each), each->live);
        memory_release(home_of(bench, each), each->staged);
    }
    arena_release(&bench->problem.arena);
}

void watch_start(struct stopwatch *watch, int32_t device_type) {
    memory_drain(device_type);
    stopwatch_mark(watch, 0);
}

// An event is stamped when the stream reaches it. A host's clock must wait for that first.
const char *watch_stop(struct stopwatch *watch, int32_t device_type) {
    if (watch->kind == CLOCK_KIND_EVENTS)
        stopwatch_mark(watch, 1);
    const char *problem = memory_drain(device_type);
    if (watch->kind != CLOCK_KIND_EVENTS)
        stopwatch_mark(watch, 1);
    return problem;
}

static const char *read_back(void *context, const struct operand *operand, const char **fault) {
    struct bench *bench = context;
    if (home_of(bench, operand) == IXB_DEVICE_CPU)
        return operand->live;
    *fault = memory_download(bench->device_type, bench->download, operand->live, operand->bytes);
    return *fault ? NULL : bench->download;
}

static struct outcome judge_status(struct bench *bench, ixb_status status, const char *card_fault) {
    const char *message = status == IXB_OK ? card_fault : api.last_error();
    if (!message)
        return ALL_WELL;
    if (status == IXB_UNSUPPORTED) {
        // The message ends with advice for callers. The candidate's own reason comes before it.
        const char *start = strchr(message, '(');
        const char *reason = start && strstr(start, ": ") ? strstr(start, ": ") + 2 : message;
        return (struct outcome){"declined",
                                arena_copy(&bench->problem.arena, reason, strcspn(reason, ";)"))};
    }
    if (status == IXB_OUT_OF_MEMORY || card_fault_status(message) != IXB_OK)
        return not_run(bench, "the card or host could not serve", message);
    if (status == IXB_PROVIDER_FAILED && !card_fault &&
        problem_is_untouched(&bench->problem, read_back, bench))
        return (struct outcome){"refused", arena_printf(&bench->problem.arena, "%.400s", message)};
    return found_wrong(bench, "error: ", message);
}

static struct outcome choose_candidate_to_call(struct bench *bench, size_t index) {
    const struct job_candidate *candidate = &bench->job->candidates.items[index];
    limit_time(SETUP_SECONDS);
    if (api_is_device_code(candidate->name) && card_has_runtime() && card_open())
        return not_run(bench, "no usable card", card_open());
    if (api.choose_provider(operator_name(bench->problem.op), candidate->name) != IXB_OK)
        return not_run(bench, "it cannot be chosen", api.last_error());
    reply("calling\t%d\t%zu\t%s", bench->problem.case_index, index, bench->label);
    return ALL_WELL;
}

// Uploads each operand to its staging buffer if it has one, and else to its live buffer.
static struct outcome load_operands(struct bench *bench) {
    FOR_EACH_OPERAND(each, &bench->problem) {
        if (each->use == USE_READ && bench->inputs_are_loaded)
            continue;
        const char *fault =
            memory_upload(home_of(bench, each), each->staged ? each->staged : each->live,
                          each->before, each->bytes);
        if (fault)
            return not_run(bench, "the copy to the card failed", fault);
    }
    return ALL_WELL;
}

static ixb_status call_operator(const struct bench *bench) {
    return operator_trial(bench->problem.op)
        ->call(&bench->problem, bench->arguments, memory_stream(bench->device_type));
}

struct outcome bench_call(struct bench *bench, size_t index, struct stopwatch *watch) {
    struct outcome outcome = choose_candidate_to_call(bench, index);
    if (!outcome.verdict)
        outcome = load_operands(bench);
    if (outcome.verdict)
        return outcome;
    bench->inputs_are_loaded = true;
    limit_time(bench->job->seconds);
    watch_start(watch, bench->device_type);
    ixb_status status = call_operator(bench);
    const char *card_fault = watch_stop(watch, bench->device_type);
    limit_time(SETUP_SECONDS);
    return judge_status(bench, status, card_fault);
}

// The staged operands arrive on our stream behind a delay, and are zeros until then. A kernel on
// another stream starts too early, so it reads zeros and its output is overwritten.
static void queue_late_operands(struct bench *bench) {
    FOR_EACH_OPERAND(each, &bench->problem) {
        if (each->staged)
            card_clear(each->live, each->bytes);
    }
    memory_drain(bench->device_type);
    card_delay_stream();
    FOR_EACH_OPERAND(each, &bench->problem) {
        if (each->staged)
            memory_copy(bench->device_type, each->live, each->staged, each->bytes);
    }
}

static struct outcome call_and_inspect(struct bench *bench, bool waits_for_all_streams) {
    if (waits_for_all_streams)
        card_wait_for_all_streams();
    bench->inputs_are_loaded = false;
    struct outcome outcome = load_operands(bench);
    if (outcome.verdict)
        return outcome;
    if (bench->device_type != IXB_DEVICE_CPU)
        queue_late_operands(bench);
    limit_time(bench->job->seconds);
    if (waits_for_all_streams)
        card_wait_for_all_streams();
    ixb_status status = call_operator(bench);
    if (waits_for_all_streams)
        card_wait_for_all_streams();
    const char *card_fault = memory_drain(bench->device_type);
    limit_time(SETUP_SECONDS);
    outcome = judge_status(bench, status, card_fault);
    return outcome.verdict ? outcome : bench_inspect(bench);
}

struct outcome bench_check(struct bench *bench, size_t index) {
    struct outcome outcome = choose_candidate_to_call(bench, index);
    if (outcome.verdict)
        return outcome;
    // In host memory, the bridge would refuse an invalid index.
    if (bench->problem.add_ignored_index && bench->device_type != IXB_DEVICE_CPU &&
        api_is_device_code(bench->job->candidates.items[index].name))
        bench->problem.add_ignored_index(&bench->problem);
    // Where the card has no room for a second copy, that operand is loaded in place.
    FOR_EACH_OPERAND(each, &bench->problem) {
        if (home_of(bench, each) != IXB_DEVICE_CPU)
            each->staged = memory_acquire(bench->device_type, each->bytes);
    }
    outcome = call_and_inspect(bench, false);
    if (!string_equal(outcome.verdict, "wrong") || !string_starts(outcome.detail, "values") ||
        card_open() || call_and_inspect(bench, true).verdict)
        return outcome;
    return found_wrong(bench, "stream: ",
                       "it is right only if the whole card is waited for, so it does not keep to "
                       "the caller's stream");
}

struct outcome bench_inspect(struct bench *bench) {
    const char *first = problem_compare(&bench->problem, read_back, bench);
    bench->inputs_are_loaded = !first;
    return first ? found_wrong(bench, "", first) : ALL_WELL;
}

void reply_verdict(size_t index, int case_index, int inputs, struct outcome outcome) {
    const char *detail = outcome.detail ? outcome.detail : "";
    reply("verdict\t%d\t%zu\t%s\t%d\t%s", case_index, index,
          outcome.verdict ? outcome.verdict : "right", inputs, detail);
    if (string_equal(outcome.verdict, "wrong") && !string_starts(detail, "values"))
        worker_exit();
}
