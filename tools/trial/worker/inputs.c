// A trial may clear an earlier fault because it repeats the input that showed it. So variations and
// edges may be added, but not changed or removed.
#include "worker/inputs.h"

#include "inputs/problem.h"

enum {
    SEED_STEP = 13 // stored profiles depend on it, so it does not follow the number of operators
};

// With an awkward width, rows 3 and 13 start at no multiple of 16 bytes; rows 8 and 56 always do.
static const struct variation variations[] = {
    {"plain", 0, 0, false, false, false},
    {"from row 8, other options", 8, 0, false, true, false},
    {"awkward widths", 0, 0, true, false, false},
    {"awkward widths from row 3, other options", 3, 0, true, true, false},
    {"strided from row 56", 56, 64, false, false, false},
    {"awkward and strided from row 13", 13, 8, true, false, false},
    {"awkward widths from row 56, other options", 56, 0, true, true, false},
    {"all strided and misaligned from row 3, other options", 3, 5, false, true, true},
};

static struct shape awkward_shape(struct shape shape) {
    shape.tokens += 2;
    shape.hidden += 3;
    shape.intermediate += 5;
    shape.experts += 1;
    shape.context += 3;
    // Kernels are written for a few head sizes. These two are among them, yet no powers of two.
    shape.head_size = shape.head_size == 80 ? 96 : 80;
    return shape;
}

// `number` tells the job's shapes apart, and `origin` names this one in messages.
static struct input make_input(struct arena *arena, const struct job *job, struct shape shape,
                               size_t number, const char *origin, size_t index) {
    const struct variation *variation = &variations[index];
    if (shape.delta_heads && operator_trial(job->op)->use_delta_sizes)
        operator_trial(job->op)->use_delta_sizes(&shape);
    uint64_t first_shape = (job->seed * SEED_STEP + job->op) * MAX_GIVEN_SHAPES;
    return (struct input){
        .shape = variation->awkward ? awkward_shape(shape) : shape,
        .given_head_size = shape.head_size,
        .variation = variation,
        .seed = (first_shape + number) * COUNT_OF(variations) + index,
        .label = arena_printf(arena, "%s, input %zu: %s", origin, index + 1, variation->name),
    };
}

static struct input shape_input(struct arena *arena, const struct job *job, size_t shape,
                                size_t index) {
    struct shape sizes = job->shapes.items[shape];
    if (shape_is_chunk(&job->shapes, shape) && operator_trial(job->op)->size_chunk)
        operator_trial(job->op)->size_chunk(&sizes);
    return make_input(arena, job, sizes, shape, arena_printf(arena, "shape %zu", shape + 1), index);
}

bool shape_is_tried(const struct job *job, int case_index, size_t shape) {
    return !shape_is_chunk(&job->shapes, shape) || case_device(case_index) != IXB_DEVICE_CPU ||
           !operator_trial(job->op)->has_products;
}

struct input input_to_time(struct arena *arena, const struct job *job, size_t shape) {
    return shape_input(arena, job, shape, 0);
}

static void add_edge(struct arena *arena, struct inputs *inputs, const struct job *job,
                     const struct shape *base, size_t number, struct edge edge) {
    static const size_t chosen_variations[] = {0, 1, 2, 7};
    struct shape shape;
    if (shape_parse(arena, arena_printf(arena, "%s,%s", shape_text(arena, base), edge.sizes),
                    &shape))
        __builtin_trap(); // a mistake in an operator's own list
    for (size_t i = 0; i < (edge.is_large ? 1 : COUNT_OF(chosen_variations)); i++) {
        struct input input = make_input(arena, job, shape, MAX_GIVEN_SHAPES + number, edge.sizes,
                                        chosen_variations[i]);
        input.option = edge.option;
        LIST_PUSH(arena, inputs, input);
    }
}

struct inputs inputs_to_check(struct arena *arena, const struct job *job, int case_index) {
    const struct operator_trial *own = operator_trial(job->op);
    const struct shapes *shapes = &job->shapes;
    struct inputs inputs = {0};
    for (size_t shape = 0; shape < shapes->count; shape++) {
        size_t count = shape_is_chunk(shapes, shape) ? 1 : COUNT_OF(variations);
        for (size_t index = 0; index < count && shape_is_tried(job, case_index, shape); index++)
            LIST_PUSH(arena, &inputs, shape_input(arena, job, shape, index));
        if (own->large_values && !shape_is_chunk(shapes, shape))
            add_edge(
                arena, &inputs, job, &shapes->items[shape], shape,
                (struct edge){.sizes = "tokens=2", .is_large = true, .option = own->large_values});
        const char *sizes = own->largest ? own->largest(arena, &shapes->items[shape]) : NULL;
        if (sizes)
            add_edge(arena, &inputs, job, &shapes->items[shape], shape,
                     (struct edge){.sizes = sizes, .is_large = true});
    }
    for (size_t i = 0; shapes->with_edges && own->edges[i].sizes; i++)
        add_edge(arena, &inputs, job, &shapes->items[0], i, own->edges[i]);
    return inputs;
}
