/* The table of a build that has the host provider alone. */
#include "core/candidates.h"

#define host_fused_moe_forward composed_fused_moe_forward
#define host_fused_experts composed_fused_experts

#define DECLARE(name) extern IXB_KERNEL(host_##name);
IXB_OPERATORS(DECLARE)

#define ENTRY(name)                                                                                \
    {OP_##name,   "host/" #name,     "host", NULL, NULL, &host_##name, 0, IXB_DEVICE_CPU,          \
     ROLE_SERVES, PROVIDER_reference},
const struct candidate candidates[] = {IXB_OPERATORS(ENTRY)};
const size_t candidate_count = OPERATOR_COUNT;

#define NO_REASON(name) "",
const char *const rejection_reasons[OPERATOR_COUNT] = {IXB_OPERATORS(NO_REASON)};
