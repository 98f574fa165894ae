// Callers of the old bridge hand group_gemm's rows, still sorted by expert, to moe_combine_result.
// The result looks sound and is wrong, so the first such call warns.
#ifndef IXB_PYTHON_ROW_ORDER_H
#define IXB_PYTHON_ROW_ORDER_H

#include "python/argument.h"

namespace ixb::python {

void note_sorted_rows(const at::Tensor &rows);

// Warns if `rows` is this thread's last noted tensor, or a view of it, and is unchanged.
void warn_of_sorted_rows(const at::Tensor &rows);

} // namespace ixb::python

#endif
