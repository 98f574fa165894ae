#include "torch/barrier.h"

#include <c10/core/impl/LocalDispatchKeySet.h>
#include <c10/util/Exception.h>

#include <new>

namespace ixb {

// A Python caller's autocast would lower the precision of fp32 sums, and its dispatch modes would
// see tensors that are not its own. InferenceMode is not used, as a workspace that the vendor's
// library made under it could not be written to later.
static constexpr c10::DispatchKeySet caller_state =
    c10::autograd_dispatch_keyset_with_ADInplaceOrView | c10::autocast_dispatch_keyset |
    c10::python_ks;

ixb_status run_behind_barrier(KernelBody body, const op_call &call, int reading) noexcept {
    try {
        const c10::impl::ExcludeDispatchKeyGuard plain_dispatch(caller_state);
        const CallStream on_stream(call);
        body(call, reading);
        return IXB_OK;
    } catch (const BadIndex &error) {
        return call_fail(&call, IXB_OUT_OF_RANGE, "%s", error.what());
    } catch (const c10::OutOfMemoryError &error) {
        return call_fail(&call, IXB_OUT_OF_MEMORY, "%s", error.what_without_backtrace());
    } catch (const std::bad_alloc &) {
        return call_fail(&call, IXB_OUT_OF_MEMORY, "out of host memory");
    } catch (const c10::Error &error) {
        return call_fail(&call, IXB_PROVIDER_FAILED, "%s", error.what_without_backtrace());
    } catch (const std::exception &error) {
        return call_fail(&call, IXB_PROVIDER_FAILED, "%s", error.what());
    } catch (...) {
        return call_fail(&call, IXB_PROVIDER_FAILED, "the provider threw an unknown exception");
    }
}

} // namespace ixb
