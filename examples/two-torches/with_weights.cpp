#include "shim.h"
#include "shim_prototypes.h"

at::Tensor causal_attention(const at::Tensor &query, const at::Tensor &key,
                            const at::Tensor &value) {
    return std::get<0>(
        at::native::_scaled_dot_product_attention(query, key, value, {}, 0, false, true));
}
