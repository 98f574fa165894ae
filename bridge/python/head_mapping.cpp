#include "python/head_mapping.h"

#include <algorithm>
#include <cinttypes>
#include <vector>

#include "core/capture.h"
#include "python/operands.h"

namespace ixb::python {

namespace {

// Reading a mapping on a device waits for its stream, so those that passed are remembered until
// they change or die. The GIL guards the list.
class PassedMappings {
  public:
    bool holds(const at::Tensor &mapping, int64_t kv_heads) const {
        return std::any_of(entries_.begin(), entries_.end(), [&](const Entry &entry) {
            return entry.tensor._unsafe_get_target() == mapping.unsafeGetTensorImpl() &&
                   entry.data == mapping.data_ptr() && entry.kv_heads == kv_heads &&
                   entry.version == changes_of(mapping);
        });
    }

    void add(const at::Tensor &mapping, int64_t kv_heads) {
        const auto is_stale = [&](const Entry &entry) {
            return entry.tensor.expired() ||
                   entry.tensor._unsafe_get_target() == mapping.unsafeGetTensorImpl();
        };
        entries_.erase(std::remove_if(entries_.begin(), entries_.end(), is_stale), entries_.end());
        entries_.push_back({WeakTensor(mapping.getIntrusivePtr()), mapping.data_ptr(),
                            changes_of(mapping), kv_heads});
    }

  private:
    // While this is held, no other tensor can take the address.
    using WeakTensor = c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;

    struct Entry {
        WeakTensor tensor;
        const void *data;
        uint32_t version;
        int64_t kv_heads;
    };

    std::vector<Entry> entries_;
};

} // namespace

template <class Index> static void check_entries(const at::Tensor &mapping, int64_t group) {
    const Index *entries = mapping.data_ptr<Index>();
    for (int64_t head = 0; head < mapping.size(0); head++) {
        const int64_t kv_head = entries[head * mapping.stride(0)];
        if (kv_head != head / group)
            refuse(PyExc_ValueError,
                   "head_mapping[%" PRId64 "] is %" PRId64 ", not %" PRId64
                   ". Query head h must use KV head h // (heads // num_kv_heads)",
                   head, kv_head, head / group);
    }
}

static void check_values(const at::Tensor &on_host, int64_t group) {
    if (on_host.scalar_type() == at::kInt)
        check_entries<int32_t>(on_host, group);
    else
        check_entries<int64_t>(on_host, group);
}

void check_head_mapping(const Argument &head_mapping, int64_t heads, int64_t kv_heads) {
    if (head_mapping.is_none())
        return;
    const at::Tensor &mapping = head_mapping.tensor();
    if (mapping.scalar_type() != at::kInt && mapping.scalar_type() != at::kLong)
        refuse(PyExc_TypeError, "head_mapping must be int32 or int64");
    if (mapping.dim() != 1 || mapping.size(0) != heads)
        refuse(PyExc_ValueError, "head_mapping must have shape [%" PRId64 "], one entry a head",
               heads);
    if (kv_heads < 1 || heads % kv_heads != 0)
        return; // the library refuses these head counts
    const int64_t group = heads / kv_heads;

    static PassedMappings passed;
    if (mapping.is_cpu()) {
        check_values(mapping, group);
        return;
    }
    const bool has_passed = passed.holds(mapping, kv_heads);
    if (has_passed && !mapping.is_inference()) // such a tensor keeps no count of its changes
        return;
    if (!is_being_captured(current_stream(mapping.device().index()))) {
        check_values(mapping.cpu(), group);
        passed.add(mapping, kv_heads);
    } else if (!has_passed) {
        refuse(PyExc_RuntimeError, "head_mapping cannot be read while a graph is captured. Pass "
                                   "None, or use this tensor in one call before the capture");
    }
}

} // namespace ixb::python
