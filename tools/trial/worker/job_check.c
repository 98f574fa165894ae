// A candidate is right if it took at least one input, and got all that it took right. An input that
// it refused without writing anything is no fault, if one size explains the refusal.
#include "core/route_sizes.h"
#include "worker/attempt.h"
#include "worker/jobs.h"
#include "worker/reply.h"

#include <inttypes.h>

struct refused_input {
    struct input input;
    const char *message;
};

struct case_check {
    struct arena arena;
    const struct job *job;
    int case_index;
    struct inputs taken;
    struct {
        LIST_OF(struct refused_input);
    } refused;
    bool is_settled; // a verdict has been sent
};

static void settle(struct case_check *check, struct outcome outcome) {
    check->is_settled = true;
    reply_verdict(0, check->case_index, (int)check->taken.count, outcome);
}

static struct outcome try_input(struct case_check *check, const struct input *input) {
    struct bench bench;
    struct outcome outcome = bench_open(&bench, check->job, check->case_index, input);
    if (!outcome.verdict)
        outcome = bench_check(&bench, 0);
    if (!outcome.verdict)
        LIST_PUSH(&check->arena, &check->taken, *input);
    else if (string_among(outcome.verdict, "wrong not-run"))
        settle(check, outcome);
    else
        outcome.detail = arena_string(&check->arena, outcome.detail);
    bench_close(&bench);
    return outcome;
}

// An adapter may decline the awkward head size. The rest of that input is still worth trying.
static struct outcome try_listed_input(struct case_check *check, struct input input) {
    struct outcome outcome = try_input(check, &input);
    if (string_equal(outcome.verdict, "declined") && call_size_find(check->job->op, "head_size") &&
        input.shape.head_size != input.given_head_size) {
        input.shape.head_size = input.given_head_size;
        input.label = arena_printf(&check->arena, "%s, with head_size=%" PRId64, input.label,
                                   input.given_head_size);
        outcome = try_input(check, &input);
    }
    if (string_equal(outcome.verdict, "refused"))
        LIST_PUSH(&check->arena, &check->refused, (struct refused_input){input, outcome.detail});
    return outcome;
}

static bool was_taken(const struct case_check *check, size_t size, int64_t value) {
    for (size_t i = 0; i < check->taken.count; i++)
        if (shape_size(&check->taken.items[i].shape, size) == value)
            return true;
    return false;
}

// The shape that was taken and differs from `shape` in the fewest sizes.
static struct shape nearest_taken(const struct case_check *check, const struct shape *shape) {
    const struct shape *nearest = &check->taken.items[0].shape;
    size_t fewest = SHAPE_SIZE_COUNT;
    for (size_t i = 0; i < check->taken.count; i++) {
        const struct shape *other = &check->taken.items[i].shape;
        size_t differences = 0;
        for (size_t size = 0; size < SHAPE_SIZE_COUNT; size++)
            differences += shape_size(other, size) != shape_size(shape, size);
        nearest = differences < fewest ? other : nearest;
        fewest = differences < fewest ? differences : fewest;
    }
    return *nearest;
}

// Changes the input's sizes to those of a shape that was taken, one after another, until it is
// taken too. Returns the last size changed, or SHAPE_SIZE_COUNT if that never happens. Values that
// were never taken are the likelier cause, so they go first.
static size_t find_refused_size(struct case_check *check, struct input input) {
    struct shape accepted = nearest_taken(check, &input.shape);
    for (size_t step = 0; step < (size_t)2 * SHAPE_SIZE_COUNT && !check->is_settled; step++) {
        size_t size = step % SHAPE_SIZE_COUNT;
        int64_t value = shape_size(&input.shape, size);
        if (!call_size_find(check->job->op, shape_size_name(size)) ||
            value == shape_size(&accepted, size) ||
            (step < SHAPE_SIZE_COUNT && was_taken(check, size, value)))
            continue;
        shape_set_size(&input.shape, size, shape_size(&accepted, size));
        input.label = arena_printf(&check->arena, "%s, with %s=%" PRId64, input.label,
                                   shape_size_name(size), shape_size(&accepted, size));
        if (!shape_conflict(&input.shape) && !try_input(check, &input).verdict)
            return size;
    }
    return SHAPE_SIZE_COUNT;
}

// A size that varies from call to call is avoided as far as the nearest values that were taken.
static void reply_refusal(const struct case_check *check, const struct refused_input *refused,
                          size_t size) {
    int64_t value = shape_size(&refused->input.shape, size);
    bool varies = call_size_varies(shape_size_name(size));
    int64_t least = varies ? 1 : value;
    int64_t most = varies ? INT64_MAX : value;
    for (size_t i = 0; i < check->taken.count; i++) {
        int64_t taken = shape_size(&check->taken.items[i].shape, size);
        least = taken < value && taken >= least ? taken + 1 : least;
        most = taken > value && taken <= most ? taken - 1 : most;
    }
    reply("refusal\t%d\t0\t%s\t%" PRId64 "\t%" PRId64 "\t%s", check->case_index,
          shape_size_name(size), least, most, refused->message);
}

static void explain_refusal(struct case_check *check, const struct refused_input *refused) {
    size_t size = check->taken.count ? find_refused_size(check, refused->input) : SHAPE_SIZE_COUNT;
    if (size < SHAPE_SIZE_COUNT)
        reply_refusal(check, refused, size);
    else if (!check->is_settled)
        settle(check,
               (struct outcome){"wrong", arena_printf(&check->arena, "error: %s, at %s",
                                                      refused->message, refused->input.label)});
}

static void check_case(const struct job *job, int case_index) {
    struct case_check check = {.job = job, .case_index = case_index};
    struct inputs inputs = inputs_to_check(&check.arena, job, case_index);
    struct outcome first = {NULL, NULL};
    for (size_t i = 0; i < inputs.count && !check.is_settled; i++) {
        struct outcome outcome = try_listed_input(&check, inputs.items[i]);
        first = i == 0 ? outcome : first;
    }
    for (size_t i = 0; i < check.refused.count && !check.is_settled; i++)
        explain_refusal(&check, &check.refused.items[i]);
    // If nothing was taken, every input was declined.
    if (!check.is_settled)
        settle(&check, check.taken.count ? (struct outcome){NULL, NULL} : first);
    arena_release(&check.arena);
}

void job_check(const struct job *job) {
    for (int index = 0; job->candidates.count > 0 && index < CASE_COUNT; index++)
        if (job->candidates.items[0].cases >> index & 1)
            check_case(job, index);
}
