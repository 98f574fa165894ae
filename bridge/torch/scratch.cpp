// Temporary device memory from whichever allocator torch is set to use. Each piece is a tensor,
// so that its release is ordered on the stream that it was made for.
#include "core/scratch.h"

#include <ATen/ops/empty.h>

#include <mutex>
#include <unordered_map>

#include "torch/stream.h"
#include "torch/tensors.h"

namespace ixb {

static std::mutex loans_lock;
static std::unordered_map<void *, at::Tensor> loans;

static void *lend_scratch(const op_call *call, size_t bytes) noexcept {
    try {
        const CallStream on_stream(*call);
        const auto size = static_cast<int64_t>(bytes > 0 ? bytes : 1);
        at::Tensor memory = at::empty({size}, at::device(device_of(*call)).dtype(at::kByte));
        void *address = memory.data_ptr();
        const std::lock_guard<std::mutex> hold(loans_lock);
        loans.emplace(address, std::move(memory));
        return address;
    } catch (...) {
        return nullptr;
    }
}

static void return_scratch(const op_call * /*call*/, void *address) noexcept {
    const std::lock_guard<std::mutex> hold(loans_lock);
    loans.erase(address);
}

} // namespace ixb

const scratch_allocator torch_cuda_allocator = {ixb::lend_scratch, ixb::return_scratch};
