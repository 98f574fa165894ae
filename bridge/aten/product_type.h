// The type in which a card's matrix product must run, for its sums to be taken in fp32.
//
// By default torch lets cuBLAS add partial sums in 16 bits. Its settings belong to the whole
// process, so they are only read here.
#ifndef IXB_ATEN_PRODUCT_TYPE_H
#define IXB_ATEN_PRODUCT_TYPE_H

#include <ATen/Context.h>

#include <type_traits>

namespace ixb {

inline bool is_allowed(bool setting) {
    return setting;
}

// Newer releases have an enumeration in place of the flag.
template <class Option> bool is_allowed(Option setting) {
    return setting == Option::AllowReducedPrecisionWithSplitK;
}

// `absent` answers for a release of torch that lacks the setting.
template <class Read> bool setting_or([[maybe_unused]] Read read, [[maybe_unused]] bool absent) {
    if constexpr (std::is_invocable_v<Read, at::Context &>)
        return read(at::globalContext());
    else
        return absent;
}

#define IXB_SETTING(test) [](auto &torch) -> decltype(test) { return test; }

inline bool may_add_in_16_bits(at::ScalarType type) {
    // Not every release passes the settings below on to cuBLASLt.
    if (setting_or(IXB_SETTING(torch.blasPreferredBackend() ==
                               decltype(torch.blasPreferredBackend())::Cublaslt),
                   false))
        return true;
    if (type == at::kBFloat16)
        return setting_or(IXB_SETTING(is_allowed(torch.allowBF16ReductionCuBLAS())), true);
    return is_allowed(at::globalContext().allowFP16ReductionCuBLAS()) ||
           setting_or(IXB_SETTING(torch.allowFP16AccumulationCuBLAS()), false);
}

#undef IXB_SETTING

// `runtime` is the version of torch's CUDA runtime. The settings rest on a mode of cuBLAS 11, and
// CoreX's is 10.2.
inline at::ScalarType card_product_type(at::ScalarType type, long runtime) {
    return runtime >= 11000 && !may_add_in_16_bits(type) ? type : at::kFloat;
}

} // namespace ixb

#endif
