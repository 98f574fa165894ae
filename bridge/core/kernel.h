/* What a provider's source implements. Each source of candidates.txt defines one kernel, named
 * after its path: host/rms_norm.c defines IXB_KERNEL(host_rms_norm). The device provider's are
 * gathered in device/entries.c, which says why. */
#ifndef IXB_KERNEL_H
#define IXB_KERNEL_H

#include "core/call.h"
#include "core/error.h"

struct op_kernel {
    /* `reading` indexes the candidate's `unproven` names, or is 0. Fails through call_fail;
     * never aborts or throws. */
    ixb_status (*run)(const struct op_call *call, int reading);
    /* Optional. NULL if the kernel takes this call, else a literal that says what it does not
     * take. Dispatch has checked the device already. */
    const char *(*declines)(const struct op_call *call);
    /* Optional. Whether any later candidate is likely to be much faster for a call that this one
     * takes, as for a large product without matrix units. A trial's times overrule it. */
    bool (*is_slow)(const struct op_call *call);
};

#ifdef __cplusplus
#define IXB_KERNEL(name) extern "C" const struct op_kernel name
#else
#define IXB_KERNEL(name) const struct op_kernel name
#endif

#endif
