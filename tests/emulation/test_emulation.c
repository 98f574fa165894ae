/* The emulation must fail what a card would get wrong, or the kernels' tests prove nothing. */
#include "cuda_fp16.h"
#include "emulation.h"
#include "host/scalar.h"
#include "ixinfer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define THREAD (emulation_position.thread.x)

static unsigned results[128], shared[128];

static void call_kernel(void (*kernel)(void), const void *argument) {
    (void)argument;
    kernel();
}

static cudaError_t run_shape(void (*kernel)(void), struct emulation_index grid,
                             struct emulation_index block) {
    memset(shared, 0, sizeof shared);
    const struct emulation_launch launch = {call_kernel, kernel, "", 0, grid, block, NULL};
    return emulation_queue(&launch, NULL);
}

static cudaError_t run(void (*kernel)(void), unsigned warp_size) {
    emulation_settings.warp_size = warp_size;
    return run_shape(kernel, (struct emulation_index){1, 1, 1},
                     (struct emulation_index){128, 1, 1});
}

static void swap_halves_of_64(void) {
    results[THREAD] = emulation_shuffle_xor(UINT64_MAX, THREAD, 32, 1);
}

static void shuffle_in_32_lanes_only(void) {
    if (THREAD < 32)
        emulation_shuffle_xor(UINT64_MAX, 0, 1, 1);
}

static void shuffle_with_a_32_bit_mask(void) {
    emulation_shuffle_xor(UINT32_MAX, 0, 1, 1);
}

static void code_for_one_warp_width_fails_at_the_other(void **state) {
    (void)state;
    assert_int_equal(run(swap_halves_of_64, 64), cudaSuccess);
    assert_int_equal(results[70], 102);
    assert_int_equal(run(swap_halves_of_64, 32), cudaErrorLaunchFailure);
    assert_int_equal(run(shuffle_in_32_lanes_only, 32), cudaSuccess);
    assert_int_equal(run(shuffle_in_32_lanes_only, 64), cudaErrorLaunchFailure);
    assert_int_equal(run(shuffle_with_a_32_bit_mask, 32), cudaSuccess);
    assert_int_equal(run(shuffle_with_a_32_bit_mask, 64), cudaErrorLaunchFailure);
}

static struct emulation_fragments fragments[128];

static void multiply_fragments(void) {
    emulation_multiply(&fragments[THREAD], 1);
}

/* A's only element, at row 9 and depth 11, is 2. B's, at depth 11 and column 5, is 3. */
static void one_product_lands_where_the_tables_say(void **state) {
    (void)state;
    const struct {
        enum emulation_instruction instruction;
        unsigned lanes, a_lane, a_element, b_lane, b_element, sum_lane, sum_element;
    } makes[] = {{EMULATION_IVCORE_MAD, 64, 11, 3, 21, 3, 21, 2},
                 {EMULATION_NVIDIA_MMA, 32, 5, 7, 21, 3, 6, 3}};
    for (int at = 0; at < 2; at++) {
        for (int thread = 0; thread < 128; thread++)
            fragments[thread] = (struct emulation_fragments){.instruction = makes[at].instruction};
        fragments[makes[at].a_lane].a[makes[at].a_element] = __float2half(2).bits;
        fragments[makes[at].b_lane].b[makes[at].b_element] = __float2half(3).bits;
        assert_int_equal(run(multiply_fragments, makes[at].lanes), cudaSuccess);
        const unsigned wanted = makes[at].sum_lane * 4 + makes[at].sum_element;
        for (unsigned sum = 0; sum < 128 * 4; sum++)
            assert_true(fragments[sum / 4].sums[sum % 4] == (sum == wanted ? 6 : 0));
        assert_int_equal(run(multiply_fragments, makes[1 - at].lanes), cudaErrorLaunchFailure);
    }
}

static void one_warp_skips_the_barrier(void) {
    if (THREAD < 64)
        emulation_barrier(1);
}

static void one_thread_takes_another_barrier(void) {
    emulation_barrier(THREAD == 77 ? 1 : 2);
}

static void a_divergent_barrier_fails(void **state) {
    (void)state;
    assert_int_equal(run(one_warp_skips_the_barrier, 64), cudaErrorLaunchFailure);
    assert_int_equal(run(one_thread_takes_another_barrier, 32), cudaErrorLaunchFailure);
}

static bool with_barrier;

static void read_the_previous_thread(void) {
    shared[THREAD] = 1;
    if (with_barrier)
        emulation_barrier(1);
    results[THREAD] = THREAD ? shared[THREAD - 1] : 1;
}

static void a_missing_barrier_shows_in_one_order(void **state) {
    (void)state;
    for (int way = 0; way < 4; way++) {
        with_barrier = way & 1;
        emulation_settings.backwards = way & 2;
        assert_int_equal(run(read_the_previous_thread, 64), cudaSuccess);
        assert_int_equal(results[5], with_barrier || !emulation_settings.backwards);
    }
}

static void a_bad_launch_shape_fails(void **state) {
    (void)state;
    const struct emulation_index one = {1, 1, 1};
    const struct emulation_index grids[] = {{0, 1, 1}, {1, 65536, 1}, {65536, 1, 1}};
    const struct emulation_index blocks[] = {{1, 0, 1}, {33, 32, 1}, {1, 1, 65}};
    for (int at = 0; at < 3; at++) {
        assert_int_equal(run_shape(NULL, grids[at], one), cudaErrorInvalidConfiguration);
        assert_int_equal(run_shape(NULL, one, blocks[at]), cudaErrorInvalidConfiguration);
    }
}

static void a_graph_defers_work_and_forbids_waiting(void **state) {
    (void)state;
    cudaStream_t stream;
    cudaGraph_t graph;
    char byte = 0;
    assert_int_equal(cudaStreamCreate(&stream), cudaSuccess);
    assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    assert_int_equal(cudaMemsetAsync(&byte, 9, 1, stream), cudaSuccess);
    assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    assert_int_equal(byte, 0);
    assert_int_equal(emulation_replay(graph), cudaSuccess);
    assert_int_equal(byte, 9);
    cudaGraphDestroy(graph);

    assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    assert_int_equal(cudaStreamSynchronize(stream), cudaErrorStreamCaptureUnsupported);
    assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaErrorStreamCaptureInvalidated);
    cudaStreamDestroy(stream);
}

static void a_non_blocking_stream_runs_when_it_is_waited_for(void **state) {
    (void)state;
    cudaStream_t streams[2];
    cudaEvent_t event;
    char bytes[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        assert_int_equal(cudaStreamCreateWithFlags(&streams[i], cudaStreamNonBlocking), 0);
        assert_int_equal(cudaMemsetAsync(&bytes[i], 9, 1, streams[i]), cudaSuccess);
    }
    assert_int_equal(cudaEventCreate(&event), cudaSuccess);
    assert_int_equal(cudaEventRecord(event, streams[1]), cudaSuccess);
    assert_int_equal(cudaStreamSynchronize(NULL), cudaSuccess);
    assert_memory_equal(bytes, "\0\0", 2);
    assert_int_equal(cudaStreamSynchronize(streams[0]), cudaSuccess);
    assert_memory_equal(bytes, "\t\0", 2);
    assert_int_equal(cudaEventQuery(event), cudaErrorNotReady);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    assert_memory_equal(bytes, "\t\t", 2);
    assert_int_equal(cudaEventQuery(event), cudaSuccess);
    cudaEventDestroy(event);
    for (int i = 0; i < 2; i++)
        cudaStreamDestroy(streams[i]);
}

static void halves_convert_as_the_host_provider_does(void **state) {
    (void)state;
    for (int bits = 0; bits <= F16_INFINITY; bits++) {
        float value = __half2float((__half){bits});
        assert_int_equal(bits_of(value), bits_of(from_f16(bits)));
        float tie = bits < F16_INFINITY - 1 ? (value + from_f16(bits + 1)) / 2 : 65520.0f;
        const float near[] = {-value, tie, nextafterf(tie, 0), nextafterf(tie, INFINITY)};
        for (int at = 0; at < 4; at++)
            assert_int_equal(__float2half(near[at]).bits, to_f16(near[at]));
    }
}

static void cuinfer_is_column_major(void **state) {
    (void)state;
    /* [1 3; 2 4] times [5 7; 6 8] is [23 31; 34 46]. */
    const float product[] = {23, 34, 31, 46}, one = 1, zero = 0;
    __half factors[8], result[4];
    for (int at = 0; at < 8; at++)
        factors[at] = __float2half((float)at + 1);
    cuinferHandle_t handle;
    assert_int_equal(cuinferCreate(&handle), CUINFER_STATUS_SUCCESS);
    assert_int_equal(cuinferCustomGemm(handle, NULL, CUINFER_POINTER_MODE_HOST, CUINFER_OP_N,
                                       CUINFER_OP_N, 2, 2, 2, &one, factors, CUDA_R_16F, 2, 0,
                                       factors + 4, CUDA_R_16F, 2, 0, &zero, result, CUDA_R_16F, 2,
                                       0, 1, CUDA_R_32F, CUDA_R_32F, NULL, NULL,
                                       CUINFER_BLAS_GEMM_CUSTOM_NONE),
                     CUINFER_STATUS_SUCCESS);
    for (int at = 0; at < 4; at++)
        assert_true(__half2float(result[at]) == product[at]);
    cuinferDestroy(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_for_one_warp_width_fails_at_the_other),
        cmocka_unit_test(one_product_lands_where_the_tables_say),
        cmocka_unit_test(a_divergent_barrier_fails),
        cmocka_unit_test(a_missing_barrier_shows_in_one_order),
        cmocka_unit_test(a_bad_launch_shape_fails),
        cmocka_unit_test(a_graph_defers_work_and_forbids_waiting),
        cmocka_unit_test(a_non_blocking_stream_runs_when_it_is_waited_for),
        cmocka_unit_test(halves_convert_as_the_host_provider_does),
        cmocka_unit_test(cuinfer_is_column_major),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
