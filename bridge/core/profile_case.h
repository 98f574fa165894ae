/* A case is what one verdict of the trial covers: a memory, a float type and a KV layout. */
#ifndef IXB_PROFILE_CASE_H
#define IXB_PROFILE_CASE_H

#include "core/table.h"

enum {
    CASES_A_MEMORY = FLOAT_TYPE_COUNT * KV_LAYOUT_COUNT,
    CASE_COUNT = 2 * CASES_A_MEMORY,
};

static inline int case_of(int32_t device_type, enum element_type type, enum kv_layout layout) {
    int memory = device_type == IXB_DEVICE_CPU ? 0 : CASES_A_MEMORY;
    return memory + (int)layout * FLOAT_TYPE_COUNT + (int)type;
}

static inline int32_t case_device(int index) {
    return index < CASES_A_MEMORY ? IXB_DEVICE_CPU : IXB_DEVICE_CUDA;
}

static inline enum element_type case_type(int index) {
    return (enum element_type)(index % FLOAT_TYPE_COUNT);
}

static inline enum kv_layout case_layout(int index) {
    return (enum kv_layout)(index % CASES_A_MEMORY / FLOAT_TYPE_COUNT);
}

/* Whether a call of the operator can be of this case. */
static inline bool case_applies(enum operator_id op, int index) {
    if (operator_has(op, OPERATOR_untyped) && case_type(index) != ELEMENT_F32)
        return false;
    return operator_has(op, OPERATOR_kv_cache) == (case_layout(index) != KV_NONE);
}

#define CASE_TYPES(memory, layout)                                                                 \
    memory "/fp32" layout, memory "/fp16" layout, memory "/bf16" layout
#define CASE_LAYOUTS(memory)                                                                       \
    CASE_TYPES(memory, ""), CASE_TYPES(memory, "/std"), CASE_TYPES(memory, "/hnd")

/* Such as "cpu/fp32" or "cuda/fp16/std". */
static inline const char *case_name(int index) {
    static const char *const names[CASE_COUNT] = {CASE_LAYOUTS("cpu"), CASE_LAYOUTS("cuda")};
    return names[index];
}

/* CASE_COUNT if there is none of that name. */
static inline int case_named(const char *name) {
    int index = 0;
    while (index < CASE_COUNT && strcmp(name, case_name(index)) != 0)
        index++;
    return index;
}

#endif
