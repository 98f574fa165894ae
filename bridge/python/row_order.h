// The old bridge's group_gemm had no dst_to_src, so its callers hand moe_combine_result rows that
// are still sorted by expert. The result would look sound and be wrong.
//
// The product itself, or a view of it, is known by its storage in every thread. A converted or
// scaled copy cannot be traced to its source. So each thread remembers a few columns
// of every product that it left sorted, and moe_combine_result takes rows of such a product's shape
// only if they are those values in source order. Call these with the GIL.
#ifndef IXB_PYTHON_ROW_ORDER_H
#define IXB_PYTHON_ROW_ORDER_H

#include "python/argument.h"

namespace ixb::python {

// A chain begins: its sorted row d stands for source row `dst_src[d]`.
void note_sorting(const at::Tensor &dst_src);
// The result of a group_gemm without dst_to_src, and of one with it.
void note_sorted_product(const at::Tensor &rows);
void note_restored_product(const at::Tensor &rows);

// Raises RuntimeError if `rows` may still be sorted by expert.
void require_source_order(const at::Tensor &rows);

} // namespace ixb::python

#endif
