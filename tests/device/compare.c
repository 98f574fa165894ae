#include "compare.h"

#include "core/dispatch.h"

#include <math.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(op) extern const struct op_kernel host_##op;
HOST_AND_DEVICE(DECLARE)
extern const struct op_kernel composed_fused_moe_forward, composed_fused_experts;

#define PAIR(op) [OP_##op] = {#op, &host_##op, &device_##op},
static const struct {
    const char *name;
    const struct op_kernel *host, *device;
} operators[OPERATOR_COUNT] = {
    [OP_fused_moe_forward] = {"fused_moe_forward", &composed_fused_moe_forward,
                              &composed_fused_moe_forward},
    [OP_fused_experts] = {"fused_experts", &composed_fused_experts, &device_fused_experts},
    HOST_AND_DEVICE(PAIR)};

/* Between them: each warp width in each order, and each route that a GEMM can take. Warps of 32
 * come with cuBLAS 11, as on NVIDIA's cards. */
static const struct way {
    const char *name;
    unsigned warp_size;
    bool backwards, in_graph, gemm_refuses;
} ways[] = {
    {"warps of 64", 64, false, false, false},
    {"warps of 32, backwards", 32, true, false, false},
    {"warps of 32, with no GEMM library", 32, false, false, true},
    {"warps of 64, backwards, from a graph", 64, true, true, false},
};

static cudaStream_t stream;
static char *initial;

const char *ixb_operator_name(size_t index) {
    return operators[index].name;
}

static const struct op_kernel *in_use[OPERATOR_COUNT];

void use_candidate(enum operator_id op, const struct op_kernel *kernel) {
    in_use[op] = kernel;
}

const struct op_kernel *device_kernel(enum operator_id op) {
    return in_use[op] ? in_use[op] : operators[op].device;
}

/* For the stages of composed operators. */
ixb_status dispatch(const struct op_call *call) {
    const struct op_kernel *route[] = {device_kernel(call->op), operators[call->op].device};
    for (int at = 0; at < 2 && call->device.device_type != IXB_DEVICE_CPU; at++)
        if (!route[at]->declines(call))
            return route[at]->run(call, 0);
    return operators[call->op].host->run(call, 0);
}

int64_t wild_index(int which, enum element_type type, int64_t table_size) {
    const int64_t narrow[WILD_COUNT] = {table_size, -1, INT32_MAX, INT32_MIN};
    const int64_t wide[WILD_COUNT] = {table_size, INT64_MIN, INT64_MAX, ((int64_t)1 << 32) + 1};
    return (type == ELEMENT_I64 ? wide : narrow)[which % WILD_COUNT];
}

int card_open(void **state) {
    (void)state;
    emulation_settings.devices = 2;
    emulation_settings.max_grid_axis = IXB_DEVICE_MAX_GRID_AXIS;
    return cudaSetDevice(1) || cudaStreamCreate(&stream) || cudaSetDevice(0);
}

int card_close(void **state) {
    (void)state;
    return cudaStreamDestroy(stream);
}

struct op_call call_on_card(enum operator_id op, enum element_type type) {
    struct op_call call;
    memset(&call, 0, sizeof call);
    call.op = op;
    call.type = type;
    call.device = (ixb_device){IXB_DEVICE_CUDA, 1};
    call.stream = stream;
    return call;
}

static size_t bytes_of(const struct span *span) {
    return span->count * element_size(span->type);
}

static size_t room_for(const struct span *span) {
    return (bytes_of(span) / 8 + 1) * 8;
}

static char *snapshot(void) {
    size_t total = 1;
    for (int at = 0; at < span_count; at++)
        total += room_for(&spans[at]);
    char *copy = malloc(total), *next = copy;
    assert_non_null(copy);
    for (int at = 0; at < span_count; next += room_for(&spans[at++]))
        memcpy(next, spans[at].data, bytes_of(&spans[at]));
    return copy;
}

static void restore_all_but_indices(const char *copy) {
    for (int at = 0; at < span_count; copy += room_for(&spans[at++]))
        if (!spans[at].is_index)
            memcpy(spans[at].data, copy, bytes_of(&spans[at]));
}

/* Two units in the last place, and as much of 1 for sums that cancel. fp32 sums differ in order. */
static bool is_close(double got, double wanted, enum element_type type) {
    static const double tolerances[] = {
        [ELEMENT_F32] = 2e-5, [ELEMENT_F16] = 0x1p-9, [ELEMENT_BF16] = 0x1p-6, [ELEMENT_I64] = 0};
    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted);
    return got == wanted || fabs(got - wanted) <= tolerances[type] * (fabs(wanted) + 0.5);
}

static void compare_span(const struct op_call *call, const struct way *way, int index,
                         const char *expected) {
    const struct span *span = &spans[index];
    if (memcmp(span->data, expected, bytes_of(span)) == 0)
        return;
    for (int64_t at = 0; at < span->count; at++) {
        double got = element_get(span->data, span->type, at);
        double wanted = element_get(expected, span->type, at);
        if (!is_close(got, wanted, span->type))
            fail_msg("%s, type %d, %s: element %lld of span %d is %g, not %g",
                     operators[call->op].name, call->type, way->name, (long long)at, index, got,
                     wanted);
    }
}

/* The host must not look at device memory. */
static void hide_device_memory(bool hidden) {
    for (int at = 0; at < span_count; at++)
        (hidden ? __asan_poison_memory_region
                : __asan_unpoison_memory_region)(spans[at].data, bytes_of(&spans[at]));
}

static void run_device(const struct op_call *call) {
    const struct op_kernel *kernel = device_kernel(call->op);
    assert_null(kernel->declines(call));
    if (kernel->run(call, 0) != IXB_OK)
        fail_msg("%s", ixb_last_error());
}

static void run_from_graph(const struct op_call *call) {
    cudaGraph_t graph;
    assert_int_equal(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    hide_device_memory(true);
    run_device(call);
    hide_device_memory(false);
    assert_int_equal(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    assert_int_equal(cudaSetDevice(1), cudaSuccess);
    assert_int_equal(emulation_replay(graph), cudaSuccess);
    assert_int_equal(cudaSetDevice(0), cudaSuccess);
    cudaGraphDestroy(graph);
}

static void run_one_way(const struct op_call *call, const struct way *way) {
    emulation_settings.warp_size = way->warp_size;
    emulation_settings.backwards = way->backwards;
    emulation_settings.gemm_refuses = way->gemm_refuses;
    emulation_settings.cublas_is_11 = way->warp_size == 32;
    unsigned waits_before = emulation_counts.synchronisations;
    (way->in_graph ? run_from_graph : run_device)(call);
    emulation_settings.gemm_refuses = emulation_settings.cublas_is_11 = false;

    int current;
    assert_int_equal(cudaGetDevice(&current), cudaSuccess);
    assert_int_equal(current, 0);
    assert_int_equal(cudaGetLastError(), cudaSuccess);
    assert_int_equal(emulation_counts.default_stream_launches, 0);
    bool may_fetch_counts = call->op == OP_group_gemm && !call->group_gemm.counts.on_host;
    assert_in_range(emulation_counts.synchronisations - waits_before, 0, may_fetch_counts);
}

void run_reference(const struct op_call *call) {
    free(initial);
    initial = snapshot();
    struct op_call on_host = *call;
    on_host.device = (ixb_device){IXB_DEVICE_CPU, 0};
    assert_int_equal(operators[call->op].host->run(&on_host, 0), IXB_OK);
}

static void expect_in_ways(const struct op_call *call, int way_count) {
    char *expected = snapshot();
    for (int way = 0; way < way_count; way++) {
        restore_all_but_indices(initial);
        run_one_way(call, &ways[way]);
        const char *next = expected;
        for (int at = 0; at < span_count; next += room_for(&spans[at++]))
            compare_span(call, &ways[way], at, next);
    }
    free(expected);
    tensors_free();
}

void expect_from_device(const struct op_call *call) {
    bool declines_graph = call->op == OP_group_gemm && call->group_gemm.counts.on_host;
    expect_in_ways(call, COUNT_OF(ways) - declines_graph);
}

void expect_from_device_in_one_way(const struct op_call *call) {
    expect_in_ways(call, 1);
}

void expect_from_device_without_a_graph(const struct op_call *call) {
    expect_in_ways(call, COUNT_OF(ways) - 1);
}

void expect_same_as_host(const struct op_call *call) {
    run_reference(call);
    expect_from_device(call);
}

void expect_work(struct op_call call, unsigned launches, unsigned library_gemms, unsigned waits) {
    emulation_counts = (struct emulation_counts){0};
    assert_int_equal(device_kernel(call.op)->run(&call, 0), IXB_OK);
    assert_int_equal(emulation_counts.launches, launches);
    assert_int_equal(emulation_counts.library_gemms, library_gemms);
    assert_int_equal(emulation_counts.synchronisations, waits);
    tensors_free();
}

int use_matrix_units(void **state) {
    (void)state;
    use_candidate(OP_group_gemm, &device_group_gemm_matrix);
    use_candidate(OP_fused_experts, &device_fused_experts_matrix);
    use_candidate(OP_prefill_attention, &device_prefill_attention_matrix);
    emulation_counts.matrix_instructions = 0;
    return 0;
}

int leave_matrix_units(void **state) {
    (void)state;
    memset(in_use, 0, sizeof in_use);
    return 0;
}

void expect_decline(struct op_call call, const char *words) {
    const char *reason = device_kernel(call.op)->declines(&call);
    if (!reason || !strstr(reason, words))
        fail_msg("the reason is \"%s\", without \"%s\"", reason ? reason : "", words);
    tensors_free();
}

void in_every_form(void (*check)(enum element_type type, enum spacing spacing)) {
    for (int type = 0; type < FLOAT_TYPE_COUNT; type++)
        for (int spacing = 0; spacing < SPACING_COUNT; spacing++)
            check(type, spacing);
}
