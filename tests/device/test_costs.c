/* What a call costs at the shapes of one card's share of Qwen3.6-35B-A3B. The launches are checked
 * and counted but not run, so no tensor has memory, and a look at one from the host would crash. */
#define _GNU_SOURCE
#include "caches.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const int64_t HIDDEN = 2048, EXPERTS = 256, TOPK = 8, INTERMEDIATE = 128;
static const int64_t CHUNK = 4096, CONTEXT = 131072, VOCABULARY = 248320;

#define BLANK(type, ...)                                                                           \
    tensor_unmapped(type, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t),                      \
                    (int64_t[]){__VA_ARGS__})
#define HALVES(...) BLANK(ELEMENT_F16, __VA_ARGS__)
#define INDICES(...) BLANK(ELEMENT_I32, __VA_ARGS__)

static int only_count(void **state) {
    emulation_settings.only_counts = true;
    return use_matrix_units(state);
}

static int run_again(void **state) {
    emulation_settings.only_counts = false;
    return leave_matrix_units(state);
}

/* The router is among the launches. */
static void a_moe_layer_takes_few_launches_and_no_wait(void **state) {
    (void)state;
    const struct {
        int64_t tokens;
        unsigned launches;
    } batches[] = {{1, 3}, {2, 3}, {16, 3}, {17, 5}, {256, 5}, {257, 7}, {CHUNK, 7}};
    for (int at = 0; at < COUNT_OF(batches); at++) {
        const int64_t tokens = batches[at].tokens;
        struct op_call call = call_on_card(OP_fused_moe_forward, ELEMENT_F16);
        call.fused_moe_forward =
            (struct fused_moe_forward_args){HALVES(tokens, HIDDEN),
                                            HALVES(tokens, HIDDEN),
                                            HALVES(tokens, EXPERTS + 1),
                                            HALVES(EXPERTS, 2 * INTERMEDIATE, HIDDEN),
                                            HALVES(EXPERTS, HIDDEN, INTERMEDIATE),
                                            TOPK,
                                            true};
        call.fused_moe_forward.logits.shape[1] = EXPERTS;
        expect_work(call, batches[at].launches, 0, 0);
    }
}

static struct op_call linear_call(int64_t rows, int64_t n) {
    struct op_call call = call_on_card(OP_linear, ELEMENT_F16);
    call.linear.output = HALVES(rows, n);
    call.linear.input = HALVES(rows, HIDDEN);
    call.linear.weight = HALVES(n, HIDDEN);
    return call;
}

static void one_row_stays_on_our_own_kernel(void **state) {
    (void)state;
    expect_work(linear_call(1, 2 * HIDDEN), 1, 0, 0);
    expect_work(linear_call(1, VOCABULARY), 1, 0, 0);
    expect_work(linear_call(2, 2 * HIDDEN), 1, 1, 0);
    expect_work(linear_call(CHUNK, 2 * HIDDEN), 1, 1, 0);
}

/* A bias keeps cuinfer out. Each band is a product and its rounding. */
static void cublas_10_stages_its_sums_in_bands(void **state) {
    (void)state;
    struct op_call call = linear_call(CHUNK, 16 * HIDDEN);
    call.linear.bias = HALVES(16 * HIDDEN);
    expect_work(call, 2 * 4, 4, 0);
}

/* No library takes rows that lie 2^31 elements apart. */
static void a_large_product_that_no_library_takes_gives_way(void **state) {
    (void)state;
    struct op_call call = linear_call(CHUNK, HIDDEN);
    assert_false(device_linear.is_slow(&call));
    call.linear.input.stride[0] = (int64_t)1 << 31;
    assert_true(device_linear.is_slow(&call));
    call.linear.input.shape[0] = 8;
    assert_false(device_linear.is_slow(&call));

    call.op = OP_group_gemm;
    call.group_gemm = (struct group_gemm_args){.output = HALVES(CHUNK * TOPK, INTERMEDIATE),
                                               .input = HALVES(CHUNK * TOPK, HIDDEN),
                                               .weights = HALVES(EXPERTS, INTERMEDIATE, HIDDEN),
                                               .counts = INDICES(EXPERTS)};
    assert_false(device_group_gemm.is_slow(&call));
    call.group_gemm.input.stride[0] = (int64_t)1 << 31;
    assert_true(device_group_gemm.is_slow(&call));
    assert_false(device_group_gemm_matrix.is_slow(&call));
    tensors_free();
}

static void check_attention(enum kv_layout layout) {
    const struct shape heads = {1, 4, 256, 16};
    const int64_t blocks = CONTEXT / heads.block_size;
    struct op_call call = call_on_card(OP_prefill_attention, ELEMENT_F16);
    call.layout = layout;
    call.prefill_attention = (struct prefill_attention_args){
        .output = HALVES(CHUNK, 4, 256),
        .query = HALVES(CHUNK, 4, 256),
        .cache = cache_of(&call, DENSE, heads, -2 * blocks),
        .block_tables = INDICES(2, blocks),
        .starts = INDICES(3),
        .context_lens = INDICES(2),
        .max_query_len = CHUNK,
        .max_context_len = CONTEXT,
    };
    assert_null(device_kernel(call.op)->declines(&call));
    assert_false(device_prefill_attention_matrix.is_slow(&call));
    assert_true(device_prefill_attention.is_slow(&call));
    struct op_call other = call;
    other.prefill_attention.query.shape[0] = 16;
    assert_false(device_prefill_attention.is_slow(&other));
    other = call;
    other.type = ELEMENT_F32;
    assert_false(device_prefill_attention.is_slow(&other));
    expect_work(call, 1, 0, 0);
    assert_int_equal(emulation_counts.allocations, 0);

    call.op = OP_paged_attention;
    call.paged_attention = (struct paged_attention_args){
        .output = HALVES(2, 4, 256),
        .query = HALVES(2, 4, 256),
        .cache = cache_of(&call, DENSE, heads, -2 * blocks),
        .block_tables = INDICES(2, blocks),
        .context_lens = INDICES(2),
        .max_context_len = CONTEXT,
    };
    expect_work(call, 2, 0, 0);
}

static void attention_takes_one_launch_and_a_split_context_two(void **state) {
    (void)state;
    in_both_layouts(check_attention);
    use_candidate(OP_prefill_attention, NULL);
    in_both_layouts(check_attention);
}

static struct sequences two_sequences(void) {
    return (struct sequences){INDICES(3), INDICES(2), INDICES(2)};
}

static void each_half_of_a_delta_net_takes_one_launch(void **state) {
    (void)state;
    const int64_t batches[] = {2, CHUNK}, channels = 2048;
    for (int at = 0; at < COUNT_OF(batches); at++) {
        const int64_t tokens = batches[at];
        struct op_call call = call_on_card(OP_causal_conv1d, ELEMENT_F16);
        call.causal_conv1d = (struct causal_conv1d_args){
            .output = HALVES(tokens, channels),
            .input = HALVES(tokens, channels),
            .weight = HALVES(channels, 4),
            .state = HALVES(2, channels, 3),
            .sequences = two_sequences(),
        };
        expect_work(call, 1, 0, 0);

        call.op = OP_gated_delta_rule;
        call.gated_delta_rule = (struct gated_delta_rule_args){
            .output = HALVES(tokens, 8, 128),
            .query = HALVES(tokens, 4, 128),
            .key = HALVES(tokens, 4, 128),
            .value = HALVES(tokens, 8, 128),
            .g = BLANK(ELEMENT_F32, tokens, 8),
            .beta = HALVES(tokens, 8),
            .state = BLANK(ELEMENT_F32, 2, 8, 128, 128),
            .sequences = two_sequences(),
        };
        expect_work(call, 1, 0, 0);
    }
}

/* The tests below run their kernels, with narrow rows. Each block finds the watched tensor locked,
 * and unlocks a page by touching it. */
static struct {
    char *start;
    size_t bytes, page_bytes;
    volatile unsigned visits;
} watched;

static void lock_watched(void) {
    if (mprotect(watched.start, watched.bytes, PROT_NONE) != 0)
        abort();
}

static void count_visit(int signal, siginfo_t *fault, void *context) {
    (void)signal, (void)context;
    const size_t offset = (uintptr_t)fault->si_addr - (uintptr_t)watched.start;
    if (offset >= watched.bytes ||
        mprotect(watched.start + offset - offset % watched.page_bytes, 1, PROT_READ) != 0)
        abort();
    watched.visits++;
}

static struct view watched_indices(int64_t count, int32_t (*value_at)(int64_t)) {
    const struct view indices = INDICES(count);
    watched.start = indices.data;
    watched.bytes = count * sizeof(int32_t);
    watched.page_bytes = getpagesize();
    assert_int_equal(mprotect(watched.start, watched.bytes, PROT_READ | PROT_WRITE), 0);
    for (int64_t at = 0; at < count; at++)
        ((int32_t *)indices.data)[at] = value_at(at);
    return indices;
}

/* Of the watched tensor, summed over all blocks of all launches. */
static unsigned pages_read(const struct op_call *call) {
    const struct sigaction counting = {.sa_sigaction = count_visit, .sa_flags = SA_SIGINFO};
    struct sigaction earlier;
    assert_int_equal(sigaction(SIGSEGV, &counting, &earlier), 0);
    watched.visits = 0;
    emulation_settings.before_block = lock_watched;
    const ixb_status status = device_kernel(call->op)->run(call, 0);
    emulation_settings.before_block = NULL;
    assert_int_equal(sigaction(SIGSEGV, &earlier, NULL), 0);
    assert_int_equal(status, IXB_OK);
    return watched.visits;
}

static int32_t ten_rows(int64_t expert) {
    (void)expert;
    return 10;
}

/* Must come first: the pool keeps its memory. */
static void one_block_reads_the_counts_unless_there_is_no_scratch(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_group_gemm, ELEMENT_F16);
    call.group_gemm.output = TENSOR(ELEMENT_F16, DENSE, 10 * EXPERTS, 8);
    call.group_gemm.input = TENSOR(ELEMENT_F16, DENSE, 10 * EXPERTS, 8);
    call.group_gemm.weights = TENSOR(ELEMENT_F16, DENSE, EXPERTS, 8, 8);
    call.group_gemm.counts = watched_indices(EXPERTS, ten_rows);
    const size_t memory = emulation_settings.memory;
    emulation_settings.memory = 0;
    const unsigned without_scratch = pages_read(&call);
    emulation_settings.memory = memory;
    assert_int_equal(without_scratch, IXB_DEVICE_MAX_GRID_AXIS);
    assert_int_equal(pages_read(&call), 1);
    tensors_free();
}

static int32_t some_expert(int64_t entry) {
    return (int32_t)(entry * entry % EXPERTS);
}

/* 64 blocks count, and 64 place. Each one's stretch lies within a page. */
static void a_sorting_block_reads_only_its_own_ids(void **state) {
    (void)state;
    struct op_call call = call_on_card(OP_moe_gen_idx, ELEMENT_F32);
    call.moe_gen_idx.src_dst = TENSOR(ELEMENT_I32, DENSE, CHUNK * TOPK);
    call.moe_gen_idx.dst_src = TENSOR(ELEMENT_I32, DENSE, CHUNK * TOPK);
    call.moe_gen_idx.expert_sizes = TENSOR(ELEMENT_I32, DENSE, EXPERTS);
    call.moe_gen_idx.expert_ids = watched_indices(CHUNK * TOPK, some_expert);
    assert_int_equal(pages_read(&call), 2 * 64);
    tensors_free();
}

#define COUNTED(test) cmocka_unit_test_setup_teardown(test, only_count, run_again)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_block_reads_the_counts_unless_there_is_no_scratch),
        cmocka_unit_test(a_sorting_block_reads_only_its_own_ids),
        COUNTED(attention_takes_one_launch_and_a_split_context_two),
        COUNTED(each_half_of_a_delta_net_takes_one_launch),
        COUNTED(one_row_stays_on_our_own_kernel),
        COUNTED(cublas_10_stages_its_sums_in_bands),
        COUNTED(a_large_product_that_no_library_takes_gives_way),
        COUNTED(a_moe_layer_takes_few_launches_and_no_wait),
    };
    return cmocka_run_group_tests(tests, card_open, card_close);
}
