#include "python/row_order.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "core/capture.h"
#include "python/operands.h"

namespace ixb::python {

namespace {

// While one is held, no other storage can take its address.
using WeakStorage = c10::weak_intrusive_ptr<c10::StorageImpl>;

struct SortedProduct {
    at::Tensor columns; // see sample_of()
    at::Tensor dst_src;
    int64_t width;
    bool is_first; // of its chain, so that a later product takes its place
    WeakStorage storage;
    bool was_refused;
};

struct Sorting {
    at::Tensor dst_src;
    bool has_product;
};

struct Chains {
    std::vector<Sorting> sortings; // the latest for each number of rows, as micro-batches have
    std::vector<SortedProduct> sorted;
    std::optional<WeakStorage> restored;

    auto sorting_of(int64_t rows) {
        return std::find_if(sortings.begin(), sortings.end(),
                            [&](const Sorting &each) { return each.dst_src.numel() == rows; });
    }

    template <class Test> void forget(Test test) {
        sorted.erase(std::remove_if(sorted.begin(), sorted.end(), test), sorted.end());
    }
};

constexpr size_t most_remembered = 8;

} // namespace

// The products, of all threads, that were left sorted. It is never destroyed, as torch may be gone
// by then. The GIL guards it.
static std::vector<WeakStorage> &sorted_storages() {
    static auto *const storages = new std::vector<WeakStorage>;
    storages->erase(std::remove_if(storages->begin(), storages->end(),
                                   [](const WeakStorage &each) { return each.expired(); }),
                    storages->end());
    return *storages;
}

static bool holds(const WeakStorage &storage, const at::Tensor &rows) {
    return storage._unsafe_get_target() == rows.storage().unsafeGetStorageImpl();
}

// A thread_local would free its tensors after Python and torch have shut down. Python clears a
// thread's dictionary in time.
static Chains &chains_of_this_thread() {
    static PyObject *const key = checked(PyUnicode_InternFromString("ixbridge.row_order"));
    PyObject *dictionary = PyThreadState_GetDict();
    if (dictionary == nullptr)
        throw std::bad_alloc();
    if (PyObject *capsule = PyDict_GetItem(dictionary, key))
        return *static_cast<Chains *>(PyCapsule_GetPointer(capsule, nullptr));
    auto owned = std::make_unique<Chains>();
    PyObject *capsule = checked(PyCapsule_New(owned.get(), nullptr, [](PyObject *self) {
        delete static_cast<Chains *>(PyCapsule_GetPointer(self, nullptr));
    }));
    Chains *chains = owned.release();
    const int status = PyDict_SetItem(dictionary, key, capsule);
    Py_DECREF(capsule);
    if (status != 0)
        throw PythonFailure();
    return *chains;
}

static int64_t row_count(const at::Tensor &rows) {
    return rows.dim() == 0 || rows.numel() == 0 ? 0 : rows.numel() / rows.size(-1);
}

// A view of up to 16 evenly spaced columns.
static at::Tensor sample_of(const at::Tensor &rows) {
    const int64_t width = rows.size(-1);
    return rows.detach().slice(-1, 0, width, (width + 15) / 16);
}

void note_sorting(const at::Tensor &dst_src) {
    Chains &chains = chains_of_this_thread();
    if (const auto old = chains.sorting_of(dst_src.numel()); old != chains.sortings.end())
        chains.sortings.erase(old);
    if (chains.sortings.size() == most_remembered)
        chains.sortings.erase(chains.sortings.begin());
    // A detached tensor shares the indices, and lets the Python object go.
    chains.sortings.push_back({dst_src.detach(), false});
}

void note_sorted_product(const at::Tensor &rows) {
    Chains &chains = chains_of_this_thread();
    const auto sorting = chains.sorting_of(row_count(rows));
    if (sorting == chains.sortings.end() || row_count(rows) < 2)
        return;
    chains.forget([&](const SortedProduct &product) {
        return product.is_first && product.dst_src.numel() == row_count(rows);
    });
    if (chains.sorted.size() == most_remembered)
        chains.sorted.erase(chains.sorted.begin());
    // A chain's first product is always left sorted, so a copy would cost every layer a launch.
    // A later one is copied, since the caller may reorder it in place.
    const bool is_first = !sorting->has_product;
    const at::Tensor columns = sample_of(rows);
    const WeakStorage storage = rows.storage().getWeakStorageImpl();
    chains.sorted.push_back({is_first ? columns : columns.clone(), sorting->dst_src, rows.size(-1),
                             is_first, storage, false});
    sorted_storages().push_back(storage);
    sorting->has_product = true;
}

// Another chain's product stays while its caller holds it, and may still combine it.
void note_restored_product(const at::Tensor &rows) {
    Chains &chains = chains_of_this_thread();
    chains.forget([&](const SortedProduct &product) {
        return product.dst_src.numel() == row_count(rows) &&
               (product.is_first || product.was_refused || product.storage.expired());
    });
    chains.restored = rows.storage().getWeakStorageImpl();
}

static at::Tensor table_on_host(const at::Tensor &columns) {
    return columns.cpu().to(at::kFloat).reshape({-1, columns.size(-1)});
}

// The tolerances allow for a conversion to bf16, and for fp16's smallest step.
static bool is_in_source_order(const at::Tensor &table, const SortedProduct &product) {
    const at::Tensor sources =
        product.dst_src.cpu().to(at::kLong).flatten().clamp(0, table.size(0) - 1);
    return table.index_select(0, sources)
        .allclose(table_on_host(product.columns), 0x1p-7, 0x1p-24, /*equal_nan=*/true);
}

void require_source_order(const at::Tensor &rows) {
    Chains &chains = chains_of_this_thread();
    const auto has_its_shape = [&](const SortedProduct &product) {
        return product.dst_src.numel() == row_count(rows) && product.width == rows.size(-1);
    };
    std::vector<WeakStorage> &storages = sorted_storages();
    const auto own_storage =
        std::find_if(storages.begin(), storages.end(),
                     [&](const WeakStorage &each) { return holds(each, rows); });
    if ((own_storage == storages.end() &&
         std::none_of(chains.sorted.begin(), chains.sorted.end(), has_its_shape)) ||
        (chains.restored && holds(*chains.restored, rows)))
        return;
    if (rows.is_cpu() || !is_being_captured(current_stream(rows.device().index()))) {
        const at::Tensor table = table_on_host(sample_of(rows));
        for (auto product = chains.sorted.begin(); product != chains.sorted.end(); ++product) {
            if (has_its_shape(*product) && is_in_source_order(table, *product)) {
                chains.sorted.erase(product);
                if (own_storage != storages.end()) // it was reordered in place
                    storages.erase(own_storage);
                return;
            }
        }
    }
    for (SortedProduct &product : chains.sorted)
        product.was_refused |= has_its_shape(product);
    refuse(PyExc_RuntimeError,
           "group_gemm left its rows sorted by expert, and input is not seen to be those rows in "
           "source order, so the layer would be wrong. Pass dst_to_src=dst_src, the second result "
           "of moe_gen_idx, to the last group_gemm, and do not reorder its result; or call "
           "fused_moe_forward");
}

} // namespace ixb::python
