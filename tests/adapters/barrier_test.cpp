// The barrier, the stream guard and the scratch allocator as a host with a card compiles them.
#include "pretend_cuda.h"

#include <csetjmp>
#include <cstdarg>

// One unit, as in the library, since torch's headers are most of the cost.
#include "aten/product_type.h"
#include "core/capture.c"
#include "torch/barrier.cpp"
#include "torch/scratch.cpp"
#include "torch/stream_cuda.cpp"
#include "torch/tensors.cpp"

extern "C" {
#include <cmocka.h>
}

#include "wild_indices.h"

static char message[256];
static pretend::State inside;

ixb_status error_set(ixb_status status, const char * /*subject*/, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    return status;
}

const char *ixb_operator_name(size_t /*index*/) {
    return "operator";
}

static op_call call_on(int32_t device, void *stream) {
    op_call call{};
    call.device = {IXB_DEVICE_CUDA, device};
    call.stream = stream;
    return call;
}

static void note_state(const op_call & /*call*/, int /*reading*/) {
    inside = pretend::state;
}

static char callers_stream, other_stream;

static c10::StreamId id_of(char &stream) {
    return reinterpret_cast<c10::StreamId>(&stream);
}

static int start_on_other_stream(void ** /*unused*/) {
    pretend::state = {0, {id_of(other_stream), id_of(other_stream)}};
    return 0;
}

static void assert_state_is_restored() {
    assert_int_equal(pretend::state.device, 0);
    assert_int_equal(pretend::state.streams[0], id_of(other_stream));
    assert_int_equal(pretend::state.streams[1], id_of(other_stream));
}

static void runs_on_the_device_and_stream_of_the_call(void ** /*unused*/) {
    for (char *stream : {&callers_stream, &other_stream, static_cast<char *>(nullptr)}) {
        assert_int_equal(ixb::run_behind_barrier(note_state, call_on(1, stream), 0), IXB_OK);
        assert_int_equal(inside.device, 1);
        assert_int_equal(inside.streams[1], reinterpret_cast<c10::StreamId>(stream));
        assert_state_is_restored();
    }
}

static void a_call_on_the_host_leaves_the_streams_alone(void ** /*unused*/) {
    op_call call = call_on(0, &callers_stream);
    call.device.device_type = IXB_DEVICE_CPU;
    assert_int_equal(ixb::run_behind_barrier(note_state, call, 0), IXB_OK);
    assert_int_equal(inside.streams[0], id_of(other_stream));
}

static void throw_one(const op_call & /*call*/, int which) {
    TORCH_CHECK(which != 0, "from torch, 100%s");
    TORCH_CHECK_WITH(OutOfMemoryError, which != 1, "card full");
    if (which == 2)
        throw std::bad_alloc();
    if (which == 3)
        throw ixb::BadIndex("bad count");
    if (which == 4)
        throw std::runtime_error("from the vendor");
    throw which;
}

static void each_exception_becomes_a_status(void ** /*unused*/) {
    const std::pair<ixb_status, const char *> expected[] = {
        {IXB_PROVIDER_FAILED, "from torch, 100%s"},
        {IXB_OUT_OF_MEMORY, "card full"},
        {IXB_OUT_OF_MEMORY, "out of host memory"},
        {IXB_OUT_OF_RANGE, "bad count"},
        {IXB_PROVIDER_FAILED, "from the vendor"},
        {IXB_PROVIDER_FAILED, "the provider threw an unknown exception"},
    };
    int which = 0;
    for (const auto &[status, text] : expected) {
        assert_int_equal(ixb::run_behind_barrier(throw_one, call_on(1, &callers_stream), which++),
                         status);
        assert_string_equal(message, text);
        assert_state_is_restored();
    }
}

static void scratch_is_made_on_the_stream_and_given_back(void ** /*unused*/) {
    const op_call call = call_on(1, &callers_stream);
    void *memory = torch_cuda_allocator.acquire(&call, 100);
    assert_non_null(memory);
    assert_int_equal(pretend::state.allocated_on, id_of(callers_stream));
    assert_int_equal(pretend::state.live_allocations, 1);
    torch_cuda_allocator.release(&call, memory);
    assert_int_equal(pretend::state.live_allocations, 0);
    assert_null(torch_cuda_allocator.acquire(&call, 1 << 20));
    assert_state_is_restored();
}

static void a_view_becomes_a_tensor_on_its_device(void ** /*unused*/) {
    float rows[8];
    view source{rows, ELEMENT_F32, 2, false, {2, 3}, {4, 1}};
    const at::Tensor tensor = ixb::as_tensor(call_on(1, nullptr), source);
    assert_true(tensor.device() == c10::Device(at::kCUDA, 1));
    assert_ptr_equal(tensor.data_ptr(), rows);
    assert_int_equal(tensor.stride(0), 4);
    source.on_host = true;
    assert_true(ixb::as_tensor(call_on(1, nullptr), source).is_cpu());
}

static void counts_that_miss_the_rows_are_refused(void ** /*unused*/) {
    const auto read_counts = [](const op_call &call, int) { ixb::host_counts(call); };
    op_call call = call_on(0, nullptr);
    call.group_gemm.input.shape[0] = 5;
    int32_t counts[][2] = {{2, 3}, {2, 4}, {6, -1}};
    for (auto &pair : counts) {
        call.group_gemm.counts = {pair, ELEMENT_I32, 1, true, {2}, {1}};
        assert_int_equal(ixb::run_behind_barrier(read_counts, call, 0),
                         &pair == counts ? IXB_OK : IXB_OUT_OF_RANGE);
    }
}

// This torch has a setting for fp16 only.
static void a_product_stays_in_16_bits_only_if_torch_must_sum_in_fp32(void ** /*unused*/) {
    at::Context &torch = at::globalContext();
    assert_true(ixb::card_product_type(at::kHalf, 12010) == at::kFloat);
    assert_true(torch.allowFP16ReductionCuBLAS());
    torch.setAllowFP16ReductionCuBLAS(false);
    assert_true(ixb::card_product_type(at::kHalf, 12010) == at::kHalf);
    assert_true(ixb::card_product_type(at::kHalf, 10020) == at::kFloat);
    assert_true(ixb::card_product_type(at::kBFloat16, 12010) == at::kFloat);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test_setup(runs_on_the_device_and_stream_of_the_call, start_on_other_stream),
        cmocka_unit_test_setup(a_call_on_the_host_leaves_the_streams_alone, start_on_other_stream),
        cmocka_unit_test_setup(each_exception_becomes_a_status, start_on_other_stream),
        cmocka_unit_test_setup(scratch_is_made_on_the_stream_and_given_back, start_on_other_stream),
        cmocka_unit_test(a_view_becomes_a_tensor_on_its_device),
        cmocka_unit_test(counts_that_miss_the_rows_are_refused),
        cmocka_unit_test(a_product_stays_in_16_bits_only_if_torch_must_sum_in_fp32),
        cmocka_unit_test(aten_prefill_survives_wild_indices),
        cmocka_unit_test(aten_convolution_survives_wild_indices),
        cmocka_unit_test(aten_delta_rule_survives_wild_indices),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
