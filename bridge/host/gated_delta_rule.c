#include "host/parallel.h"
#include "host/sequence.h"
#include "host/vector.h"

#include <math.h>

enum {
    CACHED_ROWS = 32 /* of the state: they are updated while the first-level cache still has them */
};

/* One value head of one sequence. */
struct delta_head {
    const struct gated_delta_rule_args *args;
    int64_t index, key_size, value_size;
    float *state;     /* [Dv, Dk] */
    float *key_query; /* [2, Dk] */
    float *recalled;  /* [2, Dv]: the state before this token, times its key and times its query */
    float *value;     /* [Dv] */
};

static void load_key_head(const struct delta_head *head, float *to, const struct view *from,
                          int64_t token) {
    int64_t size = head->key_size;
    int64_t key_head = head->index / (head->args->value.shape[1] / from->shape[1]);
    const float *given =
        floats_read(view_element(from, token, key_head * size), from->type, size, to);
    float factor = head->args->normalize
                       ? 1 / sqrtf(vector_sums->dot(given, given, size) + DELTA_RULE_NORM_EPS)
                       : 1;
    for (int64_t i = 0; i < size; i++)
        to[i] = given[i] * factor;
}

static float head_scalar(const struct delta_head *head, const struct view *from, int64_t token) {
    float widened = 0;
    return *floats_read(view_element(from, token, head->index), from->type, 1, &widened);
}

/* The new state times the query follows from the old one, so one pass gives both products. */
static void take_token(const struct delta_head *head, int64_t token) {
    const struct gated_delta_rule_args *args = head->args;
    int64_t size = head->key_size;
    int64_t rows = head->value_size;
    float *key = head->key_query;
    load_key_head(head, key, &args->key, token);
    load_key_head(head, key + size, &args->query, token);
    float likeness = vector_sums->dot(key, key + size, size);
    float decay = expf(head_scalar(head, &args->g, token));
    float beta = head_scalar(head, &args->beta, token);
    const float *value = floats_read(view_element(&args->value, token, head->index * rows),
                                     args->value.type, rows, head->value);
    float *change = head->recalled;
    float *output = head->recalled + rows;
    for (int64_t first = 0; first < rows; first += CACHED_ROWS) {
        int64_t count = rows - first < CACHED_ROWS ? rows - first : CACHED_ROWS;
        float *state = head->state + first * size;
        vector_sums->dot_rows(head->recalled + first, rows, (struct float_rows){key, 2, size},
                              (struct float_rows){state, count, size}, size);
        for (int64_t row = first; row < first + count; row++) {
            change[row] = beta * (value[row] - decay * head->recalled[row]);
            output[row] = (float)args->scale * (decay * output[row] + change[row] * likeness);
        }
        vector_maps->decay_and_add(state, decay, change + first, count, key, size);
    }
    floats_write(view_element(&args->output, token, head->index * rows), args->output.type, output,
                 rows);
}

static void run_head(const void *context, int64_t item, float *spare) {
    const struct gated_delta_rule_args *args = context;
    int64_t index = item % args->value.shape[1];
    int64_t size = args->query.shape[2];
    int64_t rows = args->value.shape[2];
    struct sequence sequence = sequence_at(&args->sequences, item / args->value.shape[1]);
    if (!sequence_begin(&sequence, &args->output, index * rows, rows))
        return;
    float *stored = view_element(&args->state, sequence.slot, index * rows * size);
    /* A key-major head is turned once for the whole sequence, and turned back at its end. */
    bool is_turned = view_is_key_major(&args->state);
    struct delta_head head = {
        .args = args,
        .index = index,
        .key_size = size,
        .value_size = rows,
        .state = is_turned ? spare + 2 * size + 3 * rows : stored,
        .key_query = spare,
        .recalled = spare + 2 * size,
        .value = spare + 2 * size + 2 * rows,
    };
    if (!sequence.has_state)
        memset(head.state, 0, (size_t)(rows * size) * sizeof *head.state);
    else if (is_turned)
        vector_maps->deinterleave(head.state, size, stored, rows, size);
    for (int64_t token = sequence.first; token < sequence.end; token++)
        take_token(&head, token);
    if (is_turned)
        vector_maps->interleave(stored, head.state, size, rows, size);
}

static struct parallel_work plan(const struct op_call *call) {
    const struct gated_delta_rule_args *args = &call->gated_delta_rule;
    int64_t sequences = args->sequences.slots.shape[0];
    int64_t tokens_each = (args->query.shape[0] + sequences - 1) / sequences;
    int64_t turned_head = view_is_key_major(&args->state) ? args->state.stride[1] : 0;
    return (struct parallel_work){
        run_head, args, sequences * args->value.shape[1], tokens_each * args->state.stride[1],
        2 * args->query.shape[2] + 3 * args->value.shape[2] + turned_head};
}

PARALLEL_KERNEL(host_gated_delta_rule, plan);
