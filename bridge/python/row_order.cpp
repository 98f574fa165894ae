#include "python/row_order.h"

#include <optional>

namespace ixb::python {

namespace {

struct SortedRows {
    // While this is held, no other storage can take the address.
    c10::weak_intrusive_ptr<c10::StorageImpl> storage;
    uint32_t version;
};

} // namespace

static thread_local std::optional<SortedRows> last_sorted;
static bool has_warned; // guarded by the GIL

void note_sorted_rows(const at::Tensor &rows) {
    if (!has_warned && rows.numel() > rows.size(-1))
        last_sorted = {rows.storage().getWeakStorageImpl(), changes_of(rows)};
}

void warn_of_sorted_rows(const at::Tensor &rows) {
    if (has_warned || !last_sorted ||
        last_sorted->storage._unsafe_get_target() != rows.storage().unsafeGetStorageImpl() ||
        last_sorted->version != changes_of(rows))
        return;
    if (PyErr_WarnEx(
            PyExc_RuntimeWarning,
            "moe_combine_result was given rows that group_gemm left sorted by expert. Unless "
            "you have reordered them in place, its result is wrong. Pass dst_to_src=dst_src, the "
            "second result of moe_gen_idx, "
            "to the last group_gemm; or call fused_moe_forward",
            1) != 0)
        throw PythonFailure();
    has_warned = true;
}

} // namespace ixb::python
