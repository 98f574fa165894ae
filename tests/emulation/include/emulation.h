/* Test fixture: what the emulated runtime offers beyond CUDA's API, to kernels and to tests.
 *
 * Device memory is host memory, and work runs before the call that queues it returns; on a
 * non-blocking stream, only when the host waits. The environment describes the card:
 *   IXBRIDGE_TEST_CARD       absent, busy or full; working if unset
 *   IXBRIDGE_TEST_CARD_ARCH  such as ivcore10; code built for another fails to launch
 *   IXBRIDGE_TEST_WARP_SIZE  32, or 64 if unset
 *   IXBRIDGE_TEST_STRAY_STREAM  default or own: kernels go to that stream, whichever is given */
#ifndef EMULATION_H
#define EMULATION_H

#include "cuda_runtime_api.h"

#include <stdbool.h>
#include <stdint.h>

struct emulation_index {
    unsigned x, y, z;
};

struct emulation_position {
    struct emulation_index thread, block, block_size, grid_size;
};

struct emulation_launch {
    void (*run)(void (*kernel)(void), const void *argument);
    void (*kernel)(void);
    const void *argument;
    size_t argument_size;
    struct emulation_index grid_size, block_size;
    const char *architectures; /* each followed by a comma; NULL runs on any card */
};

struct emulation_settings {
    unsigned warp_size, max_grid_axis;
    int devices;
    bool backwards; /* the last block and thread run first, which shows the other half of races */
    size_t memory;  /* what cudaMalloc may hand out in all */
    bool gemm_refuses, capture_query_fails;
    bool cublas_is_11; /* it takes the math mode that keeps partial sums in fp32 */
    bool only_counts;  /* launches are checked and counted, and not run */
    void (*before_block)(void);
};

struct emulation_counts {
    unsigned launches, default_stream_launches, synchronisations, allocations, library_gemms;
    unsigned odd_library_gemms; /* those whose input has an odd number of rows */
    unsigned matrix_instructions;
};

enum emulation_instruction {
    EMULATION_IVCORE_MAD, /* 16 x 16 x 16 for 64 lanes; four elements of `a` are used */
    EMULATION_NVIDIA_MMA, /* mma.m16n8k16, for 32 lanes */
};

/* A lane's registers in a matrix instruction: sums += a x b. */
struct emulation_fragments {
    enum emulation_instruction instruction;
    bool is_bf16;
    uint16_t a[8], b[4];
    float sums[4];
};

/* Work of the runtime's own, such as a copy. */
static inline struct emulation_launch emulation_single_thread(void (*run)(void (*)(void),
                                                                          const void *),
                                                              const void *argument, size_t size) {
    struct emulation_launch launch = {run, NULL, argument, size, {1, 1, 1}, {1, 1, 1}, NULL};
    return launch;
}

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

extern struct emulation_settings emulation_settings;
extern struct emulation_counts emulation_counts;
extern struct emulation_position emulation_position;

cudaError_t emulation_queue(const struct emulation_launch *launch, cudaStream_t stream);
cudaError_t emulation_replay(cudaGraph_t graph);

/* For kernels. `line` tells one barrier, shuffle or matrix instruction from another. */
void emulation_barrier(int line);
uint32_t emulation_shuffle_xor(uint64_t lanes, uint32_t value, unsigned lane_mask, int line);
void emulation_multiply(struct emulation_fragments *own, int line);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
