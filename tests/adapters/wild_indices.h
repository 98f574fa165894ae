// Part of barrier_test.cpp. On a card no check reads the indices, and ATen answers a bad one with
// an assertion that ends all use of the card. Here the kernels get such indices in host memory,
// where ATen throws instead, so that the status shows it.
#ifndef IXB_TESTS_WILD_INDICES_H
#define IXB_TESTS_WILD_INDICES_H

#include <list>
#include <random>

// NOLINTBEGIN(bugprone-suspicious-include)
#include "aten/causal_conv1d.cpp"
#include "aten/gated_delta_rule.cpp"
#include "aten/prefill_attention.cpp"
// NOLINTEND(bugprone-suspicious-include)

#include <csetjmp>
#include <cstdarg>

extern "C" {
#include <cmocka.h>
}

// One call's tensors, each in memory of just its own size.
class WildOperands {
  public:
    explicit WildOperands(unsigned seed) : random_(seed) {}

    view zeros(const std::vector<int64_t> &shape) {
        view made{nullptr, ELEMENT_F32, static_cast<int>(shape.size()), true, {}, {}};
        int64_t count = 1;
        for (size_t axis = shape.size(); axis-- > 0; count *= shape[axis]) {
            made.shape[axis] = shape[axis];
            made.stride[axis] = count;
        }
        made.data = memory_.emplace_back(count).data();
        return made;
    }

    // These values, of which one is spoilt half of the time.
    view indices(const std::vector<int64_t> &shape, std::vector<int32_t> values) {
        static const std::vector<int32_t> wild = {INT32_MIN, -2, -1, 0, 1,        2,
                                                  3,         4,  6,  9, INT32_MAX};
        if (random_() % 2 == 0)
            values[random_() % values.size()] = wild[random_() % wild.size()];
        view made = zeros(shape);
        made.type = ELEMENT_I32;
        std::copy(values.begin(), values.end(), static_cast<int32_t *>(made.data));
        return made;
    }

    view starts() {
        return indices({4}, {0, 2, 2, 5});
    }

    sequences with_states() {
        return {starts(), indices({3}, {2, -1, 0}), indices({3}, {1, 0, 1})};
    }

  private:
    std::minstd_rand random_;
    std::list<std::vector<int32_t>> memory_;
};

// Returns how many of 100 calls were refused.
inline int refusals_of(const op_kernel &kernel, void (*fill)(op_call &, WildOperands &)) {
    int refused = 0;
    for (unsigned seed = 1; seed <= 100; seed++) {
        WildOperands operands(seed);
        op_call call{};
        call.device = {IXB_DEVICE_CPU, 0};
        fill(call, operands);
        const ixb_status status = kernel.run(&call, 0);
        assert_true(status == IXB_OK || status == IXB_OUT_OF_RANGE);
        refused += static_cast<int>(status != IXB_OK);
    }
    return refused;
}

inline void aten_prefill_survives_wild_indices(void ** /*unused*/) {
    const auto fill = [](op_call &call, WildOperands &made) {
        call.layout = KV_HND;
        call.prefill_attention = {};
        prefill_attention_args &args = call.prefill_attention;
        args.output = made.zeros({5, 2, 8});
        args.query = made.zeros({5, 2, 8});
        args.block_tables = made.indices({3, 2}, {0, 1, 2, 2, 3, 1});
        args.starts = made.starts();
        args.context_lens = made.indices({3}, {7, 0, 3});
        args.cache = {made.zeros({4, 1, 4, 8}), made.zeros({4, 1, 4, 8}), 4, 1, 4, 8};
        args.max_query_len = 3;
        args.max_context_len = 8;
    };
    assert_in_range(refusals_of(ixb::aten_prefill_attention, fill), 10, 90);
}

inline void aten_convolution_survives_wild_indices(void ** /*unused*/) {
    const auto fill = [](op_call &call, WildOperands &made) {
        call.causal_conv1d = {made.zeros({5, 6}),    made.zeros({5, 6}), made.zeros({6, 4}), view{},
                              made.zeros({3, 6, 3}), made.with_states()};
    };
    assert_int_equal(refusals_of(ixb::aten_causal_conv1d, fill), 0); // it reads none on the host
}

inline void aten_delta_rule_survives_wild_indices(void ** /*unused*/) {
    const auto fill = [](op_call &call, WildOperands &made) {
        call.gated_delta_rule = {};
        gated_delta_rule_args &args = call.gated_delta_rule;
        for (view *heads : {&args.output, &args.value, &args.query, &args.key})
            *heads = made.zeros({5, 2, 4});
        args.g = made.zeros({5, 2});
        args.beta = made.zeros({5, 2});
        args.state = made.zeros({3, 2, 4, 4});
        args.sequences = made.with_states();
    };
    assert_in_range(refusals_of(ixb::aten_gated_delta_rule, fill), 10, 90);
}

#endif
