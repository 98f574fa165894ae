/* One small, valid call of each operator, for tests to spoil or to repeat. */
#ifndef IXB_TEST_SAMPLES_H
#define IXB_TEST_SAMPLES_H

#include "core/call.h"

enum {
    SAMPLE_TENSORS = 10,
    SAMPLE_BYTES = 4096,
};

enum sample_use {
    READ = 0,
    WRITE = 1,
    MAY_BE_NULL = 2,
    PER_TOKEN = 4, /* its first axis is empty when there are no tokens */
};

struct sample_tensor {
    const char *name;
    enum element_type type;
    unsigned use;
    int64_t shape[5];  /* ends at the first 0 */
    int64_t values[6]; /* for an index tensor */
};

struct sample {
    enum operator_id op;
    int count;
    const struct sample_tensor *specs;
    ixb_tensor tensors[SAMPLE_TENSORS];
    ixb_tensor *passed[SAMPLE_TENSORS];
    int64_t shapes[SAMPLE_TENSORS][6];
    int64_t integer; /* head_size, max_context_len or topk */
    int64_t max_query_len;
    double real; /* eps or scale */
    _Alignas(16) char memory[SAMPLE_TENSORS][SAMPLE_BYTES];
};

/* `type` stands in for every fp16 tensor of the table. */
void sample_init(struct sample *sample, enum operator_id op, enum element_type type);

ixb_tensor *sample_find(struct sample *sample, const char *name);

ixb_status sample_call(const struct sample *sample);

/* The same, with what the call wrote to standard error in `logged`. */
ixb_status sample_call_logged(const struct sample *sample, char *logged, size_t size);

#endif
