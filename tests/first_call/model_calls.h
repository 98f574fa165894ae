/* Calls at the sizes of real models. Their tensors have no memory, so a look at one crashes. */
#ifndef TESTS_FIRST_CALL_MODEL_CALLS_H
#define TESTS_FIRST_CALL_MODEL_CALLS_H

#include "core/call.h"
#include "inputs/input.h"

enum {
    MODEL_COUNT = 5
};

extern const struct shape models[MODEL_COUNT];

struct call_form {
    int32_t device_type;
    enum element_type type;
    enum kv_layout layout; /* for the operators that have one */
    bool has_options;      /* the optional tensors are given */
    bool is_misaligned;    /* the rows of tokens are */
};

/* `model` has its tokens and context set. Not for fused_moe_forward. */
struct op_call model_call(enum operator_id op, const struct shape *model, struct call_form form);

#endif
