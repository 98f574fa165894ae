#include "planted.h"

#include "core/first_call_run.h"

enum planted_fault (*plant)(const struct op_call *call);
atomic_uint vendor_runs;

static ixb_status run_vendor(const struct op_call *call, int reading) {
    (void)reading;
    vendor_runs++;
    enum planted_fault fault = plant ? plant(call) : PLANTED_NONE;
    if (fault == PLANTED_IDLE)
        return IXB_OK;
    if (fault == PLANTED_REFUSAL)
        return call_fail(call, IXB_PROVIDER_FAILED, "no such size");
    if (fault == PLANTED_NO_MEMORY)
        return call_fail(call, IXB_OUT_OF_MEMORY, "no room");
    if (fault == PLANTED_FULL_CARD)
        return call_fail(call, IXB_PROVIDER_FAILED, "CUDA error: out of memory");
    if (fault == PLANTED_BUSY_CARD)
        return call_fail(call, IXB_PROVIDER_FAILED, "CUDA error: devices are busy or unavailable");
    struct op_call on_host = *call;
    on_host.is_reference = true;
    ixb_status status = check_reference(&on_host);
    if (fault == PLANTED_OVERRUN)
        *(char *)view_row(&call->token_rows, call->token_rows.shape[0]) = 0;
    return status;
}

static const struct op_kernel vendor = {.run = run_vendor};

#define host_fused_moe_forward composed_fused_moe_forward
#define host_fused_experts composed_fused_experts
#define DECLARE(name) extern IXB_KERNEL(host_##name);
IXB_OPERATORS(DECLARE)

/* The whole layer has no vendor function anywhere, and so no input for the check. */
#define ROLE_OF(name)                                                                              \
    (OP_##name == OP_fused_moe_forward ? ROLE_HELD_BACK                                            \
     : OP_##name == OP_gemma_rms_norm  ? ROLE_FORCED                                               \
                                       : ROLE_SERVES)
#define ENTRIES(name)                                                                              \
    {OP_##name, "vendor/" #name, "vendor",      NULL, NULL, &vendor,                               \
     0,         IXB_DEVICE_CPU,  ROLE_OF(name), 0},                                                \
        {OP_##name,   "host/" #name,     "host", NULL, NULL, &host_##name, 0, IXB_DEVICE_CPU,      \
         ROLE_SERVES, PROVIDER_reference},
const struct candidate candidates[] = {IXB_OPERATORS(ENTRIES)};
const size_t candidate_count = sizeof candidates / sizeof *candidates;

#define NO_REASON(name) "",
const char *const rejection_reasons[OPERATOR_COUNT] = {IXB_OPERATORS(NO_REASON)};
