/* Counts every load that the matrix kernels make from a tensor. The tensor's pages are locked; a
 * load faults, is noted, and is then let through for a single step of the processor. */
#define _GNU_SOURCE
#include "caches.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum {
    PACK = 16
};

static struct {
    char *start;
    size_t bytes;
    unsigned *loads; /* by the address at which they start */
} watched;

static void protect(int access) {
    if (mprotect(watched.start, watched.bytes, access) != 0)
        abort();
}

static void single_step(void *context, bool on) {
#ifdef __x86_64__
    const greg_t trap_flag = 0x100;
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    *flags = on ? *flags | trap_flag : *flags & ~trap_flag;
#else
    (void)context, (void)on;
#endif
}

static void before_load(int signal, siginfo_t *fault, void *context) {
    (void)signal;
    const size_t offset = (uintptr_t)fault->si_addr - (uintptr_t)watched.start;
    if (offset >= watched.bytes)
        abort();
    watched.loads[offset]++;
    protect(PROT_READ);
    single_step(context, true);
}

static void after_load(int signal, siginfo_t *trap, void *context) {
    (void)signal, (void)trap;
    protect(PROT_NONE);
    single_step(context, false);
}

/* `tensor` is dense, and has no page mapped yet. Runs the call, and checks that each of the
 * tensor's packs is loaded `times` times, and no address more often. */
static void expect_loads(const struct op_call *call, const struct view *tensor, unsigned times) {
#ifndef __x86_64__
    skip(); /* only x86 lets a program step through its own code */
#endif
    watched.start = tensor->data;
    watched.bytes = tensor->shape[0] * view_row_size(tensor) * element_size(tensor->type);
    watched.loads = calloc(watched.bytes, sizeof *watched.loads);
    const struct sigaction before = {.sa_sigaction = before_load, .sa_flags = SA_SIGINFO};
    const struct sigaction after = {.sa_sigaction = after_load, .sa_flags = SA_SIGINFO};
    struct sigaction earlier[2];
    assert_int_equal(sigaction(SIGSEGV, &before, &earlier[0]), 0);
    assert_int_equal(sigaction(SIGTRAP, &after, &earlier[1]), 0);
    protect(PROT_NONE);
    assert_null(device_kernel(call->op)->declines(call));
    const ixb_status status = device_kernel(call->op)->run(call, 0);
    protect(PROT_READ);
    assert_int_equal(sigaction(SIGSEGV, &earlier[0], NULL), 0);
    assert_int_equal(sigaction(SIGTRAP, &earlier[1], NULL), 0);
    assert_int_equal(status, IXB_OK);
    for (size_t at = 0; at < watched.bytes; at++)
        assert_in_range(watched.loads[at], at % PACK ? 0 : times, times);
    free(watched.loads);
}

static struct view readable(struct view tensor) {
    const size_t bytes = tensor.shape[0] * view_row_size(&tensor) * element_size(tensor.type);
    assert_int_equal(mprotect(tensor.data, bytes, PROT_READ), 0);
    return tensor;
}

/* The rows are the heads of one token, so every tile sees the whole context. */
static void check_prefill(enum kv_layout layout, int64_t head_size, int32_t rows, unsigned tiles) {
    enum {
        BLOCKS = 5,
        BLOCK_SIZE = 8
    };
    const int32_t tokens = 1, context = BLOCKS * BLOCK_SIZE;
    struct op_call call = call_on_card(OP_prefill_attention, ELEMENT_F16);
    call.layout = layout;
    struct prefill_attention_args *args = &call.prefill_attention;
    *args = (struct prefill_attention_args){
        .output = TENSOR(ELEMENT_F16, DENSE, tokens, rows, head_size),
        .query = TENSOR(ELEMENT_F16, DENSE, tokens, rows, head_size),
        .cache = cache_of(&call, DENSE, (struct shape){1, rows, head_size, BLOCK_SIZE}, -BLOCKS),
        .block_tables = index_matrix(1, BLOCKS, 1),
        .starts = starts_of(&tokens, 1),
        .context_lens = random_indices(ELEMENT_I32, 1, 1),
        .max_query_len = tokens,
        .max_context_len = context,
    };
    *(int32_t *)args->context_lens.data = context;
    for (int32_t block = 0; block < BLOCKS; block++)
        ((int32_t *)args->block_tables.data)[block] = block;
    readable(args->cache.values);
    expect_loads(&call, &args->cache.keys, tiles);
    expect_loads(&call, &args->cache.values, tiles);
    tensors_free();
}

static void a_query_tile_reads_each_key_and_value_once(void **state) {
    (void)state;
    for (unsigned lanes = 32; lanes <= 64; lanes *= 2) {
        const int32_t tile_rows = lanes == 32 ? 128 : 64;
        emulation_settings.warp_size = lanes;
        check_prefill(KV_HND, 256, tile_rows, 1);
        check_prefill(KV_STD, 128, tile_rows, 1);
        check_prefill(KV_HND, 64, tile_rows + 1, 2);
    }
}

/* The first expert has `rows`; the last takes the rest. */
static void check_group(int32_t rows, unsigned tiles) {
    const int64_t experts = 65, all = 9 * experts, n = 128, k = 72;
    struct op_call call = call_on_card(OP_group_gemm, ELEMENT_BF16);
    struct group_gemm_args *args = &call.group_gemm;
    args->output = TENSOR(ELEMENT_BF16, DENSE, all, n);
    args->input = TENSOR(ELEMENT_BF16, DENSE, all, k);
    args->weights = readable(tensor_unmapped(ELEMENT_BF16, 3, (int64_t[]){experts, n, k}));
    args->counts = random_indices(ELEMENT_I32, experts, 1);
    ((int32_t *)args->counts.data)[0] = rows;
    ((int32_t *)args->counts.data)[experts - 1] = (int32_t)all - rows;
    struct view first = args->weights;
    first.shape[0] = 1;
    expect_loads(&call, &first, tiles);
    tensors_free();
}

static void a_row_tile_reads_each_weight_once(void **state) {
    (void)state;
    for (unsigned lanes = 32; lanes <= 64; lanes *= 2) {
        emulation_settings.warp_size = lanes;
        check_group(64, 1);
        check_group(65, 2);
    }
}

static void the_fused_experts_read_each_weight_once(void **state) {
    (void)state;
    const int64_t experts = 65, tokens = 9 * experts, hidden = 128, inner = 64;
    struct op_call call = call_on_card(OP_fused_experts, ELEMENT_F16);
    struct fused_experts_args *args = &call.fused_experts;
    args->output = args->hidden = TENSOR(ELEMENT_F16, DENSE, tokens, hidden);
    args->w13 = readable(tensor_unmapped(ELEMENT_F16, 3, (int64_t[]){experts, 2 * inner, hidden}));
    args->w2 = readable(tensor_unmapped(ELEMENT_F16, 3, (int64_t[]){experts, hidden, inner}));
    args->weights = TENSOR(ELEMENT_F32, DENSE, tokens, 1);
    args->ids = index_matrix(tokens, 1, 1);
    for (int token = 64; token < tokens; token++)
        ((int32_t *)args->ids.data)[token] = -1;
    struct view w13 = args->w13, w2 = args->w2;
    w13.shape[0] = w2.shape[0] = 1;
    for (unsigned lanes = 32; lanes <= 64; lanes *= 2) {
        emulation_settings.warp_size = lanes;
        expect_loads(&call, &w13, 1);
        expect_loads(&call, &w2, 1);
    }
    tensors_free();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_MATRIX_UNITS(a_query_tile_reads_each_key_and_value_once),
        ON_MATRIX_UNITS(a_row_tile_reads_each_weight_once),
        ON_MATRIX_UNITS(the_fused_experts_read_each_weight_once),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}
