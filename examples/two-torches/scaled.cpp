#include "shim.h"
#include "shim_prototypes.h"

at::Tensor causal_attention(const at::Tensor &query, const at::Tensor &key,
                            const at::Tensor &value) {
    return at::native::scaled_dot_product_attention(query, key, value, {}, 0, true, {}, false);
}
