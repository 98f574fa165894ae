// Test fixture: the emulated instruction, in place of the product's line of PTX.
#pragma once

#include "device/pack.cuh"

#include <type_traits>

namespace ixb {

template <class T>
void mma_m16n8k16(T, float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
    emulation_fragments own = {EMULATION_NVIDIA_MMA, std::is_same<T, Bfloat>::value, {}, {}, {}};
    memcpy(own.a, a, sizeof a);
    memcpy(own.b, b, sizeof b);
    memcpy(own.sums, sums, sizeof sums);
    emulation_multiply(&own, __LINE__);
    memcpy(sums, own.sums, sizeof sums);
}

} // namespace ixb
