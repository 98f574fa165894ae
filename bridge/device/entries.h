/* The boundary between the provider's C half and what the device compiler builds. */
#ifndef IXB_DEVICE_ENTRIES_H
#define IXB_DEVICE_ENTRIES_H

#include "core/call.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    DEVICE_MAX_EXPERTS = 1024,
    DEVICE_MAX_HEAD_SIZE = 256,
    DEVICE_PACK_BYTES = 16,
    DEVICE_FEW_EXPERTS = 64,
    /* Up to this many rows for each expert, a product is bound by reading the weights. */
    DEVICE_FEW_ROWS = 8,
    /* Counts within a row are int, since 64-bit division is slow. Two of them may be added. */
    DEVICE_MAX_EXTENT = (1 << 30) - 1,
};

/* Tests lower it, to reach the libraries with small products. */
#ifndef IXB_DEVICE_LARGE_PRODUCT
#define IXB_DEVICE_LARGE_PRODUCT (1 << 26)
#endif

static inline bool device_rows_are_few(int64_t rows, int64_t experts) {
    return rows <= DEVICE_FEW_ROWS * experts;
}

enum device_form {
    DEVICE_PORTABLE,
    DEVICE_MATRIX
};

/* Whether a grouped product goes to a GEMM library, one expert at a time, and not to our kernel of
 * that form. It costs a launch for each expert and perhaps a wait, so the experts must be large.
 * They must also be few, unless only the library would bring 16-bit work to the matrix units. */
static inline bool device_library_pays(enum device_form form, enum element_type type, int64_t rows,
                                       int64_t experts, int64_t n, int64_t k) {
    const int64_t each = rows / experts;
    const bool gains_matrix_units = form == DEVICE_PORTABLE && type != ELEMENT_F32;
    return (gains_matrix_units || experts <= DEVICE_FEW_EXPERTS) && each > DEVICE_FEW_ROWS &&
           n * k >= IXB_DEVICE_LARGE_PRODUCT / each;
}

/* Whether a library takes the experts of a group_gemm, and their counts can be had on the host. */
bool device_library_takes_groups(const struct op_call *call);

bool device_library_takes_linear(const struct op_call *call);

/* Queues a call's work on its stream, with its device current. Returns a cudaError_t. */
typedef int device_queue(const struct op_call *call);

#define IXB_DEVICE_QUEUE(op) device_queue device_queue_##op;
IXB_OPERATORS(IXB_DEVICE_QUEUE)
IXB_DEVICE_QUEUE(linear_library)
IXB_DEVICE_QUEUE(linear_even_rows)
IXB_DEVICE_QUEUE(group_gemm_matrix)
IXB_DEVICE_QUEUE(fused_experts_matrix)
IXB_DEVICE_QUEUE(prefill_attention_matrix)

ixb_status device_run(const struct op_call *call, device_queue *queue,
                      const char *wrong_card_advice);
void *device_acquire(const struct op_call *call, size_t bytes);
void device_release(const struct op_call *call, void *memory);

#ifdef __cplusplus
}
#endif

#endif
