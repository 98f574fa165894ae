#include "core/first_call_run.h"

#include "common/text.h"
#include "core/exhaustion.h"
#include "core/first_call_card.h"
#include "core/scratch.h"
#include "inputs/compare.h"

#include <stdio.h>

struct op_call check_held_call;

#define OWN_ENTRY_POINT(name) ixb_##name,
static const struct entry_points own_entry_points = {IXB_OPERATORS(OWN_ENTRY_POINT)};

/* The likeness places the operands and sets the flags. This adds the edge values, such as a
 * negative slot, which a call on a card may hold unseen. */
static const struct variation with_edge_values = {.name = "first call", .other_options = true};

struct run {
    const struct candidate *candidate;
    const struct likeness *like;
    struct problem problem;
    struct check_memory memory;
    char *download;
    struct finding finding;
};

ixb_status check_reference(const struct op_call *call) {
    const struct candidate *reference = NULL;
    for (const struct candidate *each = candidates; each < candidates + candidate_count; each++)
        if (each->op == call->op && ((each->provider_traits & PROVIDER_reference) ||
                                     (!reference && (each->provider_traits & PROVIDER_composed))))
            reference = each;
    return reference ? reference->kernel->run(call, 0)
                     : call_fail(call, IXB_UNSUPPORTED, "this build has no host reference");
}

/* Returns false, so that a step can end with it. */
static bool conclude(struct run *run, enum finding_kind kind, const char *detail) {
    run->finding.kind = kind;
    snprintf(run->finding.detail, sizeof run->finding.detail, "%s", detail);
    return false;
}

/* Ends a check that cannot run. The real call then fails as out of memory, or as unsupported. */
static bool give_up(struct run *run, ixb_status cause, const char *detail) {
    run->finding.status = cause == IXB_OUT_OF_MEMORY ? cause : IXB_UNSUPPORTED;
    return conclude(run, FOUND_NOTHING, detail);
}

static bool give_up_on_memory(struct run *run, const char *fault) {
    return give_up(run, run->memory.is_exhausted ? IXB_OUT_OF_MEMORY : IXB_UNSUPPORTED, fault);
}

/* The operator's call on each operand's `live` or `wanted` buffer, once its arguments have passed
 * their checks. */
static bool make_call(struct run *run, bool is_reference, struct op_call *call) {
    struct problem *problem = &run->problem;
    const struct op_call *real = run->memory.real;
    ixb_tensor tensors[MAX_OPERANDS];
    const ixb_tensor *arguments[MAX_OPERANDS] = {0};
    FOR_EACH_OPERAND(each, problem) {
        ptrdiff_t index = each - problem->operands;
        tensors[index] =
            operand_tensor(each, is_reference ? each->wanted : each->live, IXB_DEVICE_CPU);
        if (!is_reference && !each->stays_on_host)
            tensors[index].device = real->device;
        arguments[index] = &tensors[index];
    }
    if (run->like->in_place)
        arguments[1] = arguments[0];
    const struct operator_trial *own = operator_trial(problem->op);
    ixb_status status = own->call(problem, arguments, &check_held_call);
    if (status != IXB_OK)
        return give_up(run, status, ixb_last_error());
    *call = check_held_call;
    call->stream = is_reference ? NULL : run->memory.stream;
    call->is_reference = is_reference;
    if (own->make_stage)
        own->make_stage(problem, arguments, call);
    return true;
}

static bool compute_reference(struct run *run) {
    FOR_EACH_OPERAND(each, &run->problem) {
        each->wanted = each->use == USE_READ
                           ? each->before
                           : arena_copy(&run->problem.arena, each->before, each->bytes);
    }
    struct op_call call;
    if (!make_call(run, true, &call))
        return false;
    ixb_status status = check_reference(&call);
    return status == IXB_OK || give_up(run, status, ixb_last_error());
}

static size_t aligned_size(const struct operand *operand) {
    return (operand->bytes + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
}

static bool load_operands(struct run *run) {
    struct problem *problem = &run->problem;
    size_t total = 0;
    size_t largest = 0;
    FOR_EACH_OPERAND(each, problem) {
        total += aligned_size(each);
        largest = each->bytes > largest ? each->bytes : largest;
        if (each->stays_on_host)
            each->live = arena_copy(&problem->arena, each->before, each->bytes);
    }
    if (run->memory.real->device.device_type != IXB_DEVICE_CPU)
        run->download = ARENA_NEW(&problem->arena, char, largest);
    const char *fault = check_memory_open(&run->memory, total);
    char *place = run->memory.live;
    FOR_EACH_OPERAND(each, problem) {
        if (fault || each->stays_on_host)
            continue;
        each->live = place;
        fault = check_memory_load(&run->memory, place, each->before, each->bytes);
        place += aligned_size(each);
    }
    return !fault || give_up_on_memory(run, fault);
}

static const char *read_back(void *context, const struct operand *operand, const char **fault) {
    struct run *run = context;
    if (!run->download || operand->stays_on_host)
        return operand->live;
    *fault = check_memory_fetch(&run->memory, run->download, operand->live, operand->bytes);
    return *fault ? NULL : run->download;
}

static bool run_candidate(struct run *run) {
    const struct op_kernel *kernel = run->candidate->kernel;
    struct op_call call;
    if (!make_call(run, false, &call))
        return false;
    const char *reason = kernel->declines ? kernel->declines(&call) : NULL;
    if (reason) {
        check_memory_drain(&run->memory);
        return conclude(run, FOUND_DECLINED, reason);
    }
    const char *fault = check_memory_deliver(&run->memory);
    if (fault)
        return give_up_on_memory(run, fault);
    ixb_status status = kernel->run(&call, run->candidate->reading);
    fault = check_memory_drain(&run->memory);
    const char *message = status == IXB_OK ? fault : ixb_last_error();
    if (!message)
        return true;
    ixb_status card_fault = status == IXB_OUT_OF_MEMORY ? status : card_fault_status(message);
    if (card_fault != IXB_OK)
        return give_up(run, card_fault, message);
    if (!fault && problem_is_untouched(&run->problem, read_back, run))
        return conclude(run, FOUND_REFUSED, message);
    return conclude(run, FOUND_WRONG, arena_printf(&run->problem.arena, "error: %s", message));
}

static void run_steps(void *context) {
    struct run *run = context;
    const struct op_call *real = run->memory.real;
    struct input input = {.shape = run->like->shape,
                          .variation = &with_edge_values,
                          .option = run->like->option,
                          .seed = 1,
                          .like = run->like};
    problem_make(&run->problem, &own_entry_points, run->candidate->op,
                 case_of(real->device.device_type, real->type, real->layout), &input);
    if (!compute_reference(run) || !load_operands(run) || !run_candidate(run))
        return;
    const char *fault = problem_compare(&run->problem, read_back, run);
    if (fault)
        conclude(run, FOUND_WRONG, fault);
}

struct finding check_run(const struct candidate *candidate, const struct op_call *real,
                         const struct likeness *like) {
    struct run run = {.candidate = candidate, .like = like, .memory.real = real};
    struct error_text callers_error = error_save();
    if (!run_unless_exhausted(run_steps, &run))
        give_up(&run, IXB_OUT_OF_MEMORY, "out of memory on the host");
    check_memory_close(&run.memory, run.finding.kind > FOUND_DECLINED);
    arena_release(&run.problem.arena);
    error_restore(&callers_error);
    return run.finding;
}

struct finding check_likeness(const struct candidate *candidate, const struct op_call *real,
                              struct likeness like) {
    struct finding first = check_run(candidate, real, &like);
    const struct operator_trial *own = operator_trial(candidate->op);
    if (first.kind != FOUND_RIGHT || !own->second_input || !own->second_input(&like))
        return first;
    struct finding second = check_run(candidate, real, &like);
    return second.kind == FOUND_DECLINED ? first : second;
}
