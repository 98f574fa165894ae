#include "host/parallel.h"
#include "host/vector.h"

static void rotate_heads(const struct rotary_embedding_args *args, const struct view *heads,
                         int64_t token, const float *cos_sin, float *spare) {
    int64_t width = args->cos_sin_cache.shape[1];
    char *row = view_row(heads, token);
    for (int64_t start = 0; start < heads->shape[1]; start += args->head_size) {
        void *head = row + start * element_size(heads->type);
        floats_read(head, heads->type, width, spare);
        float *values = floats_target(head, heads->type, spare);
        if (args->is_neox)
            vector_maps->rotate_halves(values, cos_sin, width / 2);
        else
            vector_maps->rotate_neighbours(values, cos_sin, width / 2);
        floats_write(head, heads->type, values, width);
    }
}

static void rotate_token(const void *context, int64_t token, float *spare) {
    const struct rotary_embedding_args *args = context;
    const struct view *cache = &args->cos_sin_cache;
    int64_t width = cache->shape[1];
    int64_t position = ((const int64_t *)args->positions.data)[token];
    const float *cos_sin = floats_read(view_row(cache, position), cache->type, width, spare);
    rotate_heads(args, &args->query, token, cos_sin, spare + width);
    if (args->key.data)
        rotate_heads(args, &args->key, token, cos_sin, spare + width);
}

static struct parallel_work plan(const struct op_call *call) {
    const struct rotary_embedding_args *args = &call->rotary_embedding;
    return (struct parallel_work){rotate_token, args, args->positions.shape[0],
                                  args->query.shape[1] + args->key.shape[1],
                                  2 * args->cos_sin_cache.shape[1]};
}

PARALLEL_KERNEL(host_rotary_embedding, plan);
