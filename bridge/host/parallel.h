/* Spreads a host operator's items, such as its rows, over OpenMP's threads where that pays. */
#ifndef IXB_HOST_PARALLEL_H
#define IXB_HOST_PARALLEL_H

#include "core/kernel.h"

struct parallel_work {
    /* Does one item. `spare` is the thread's own, and holds `spare_floats`. */
    void (*item)(const void *context, int64_t index, float *spare);
    const void *context;
    int64_t items;
    int64_t cost; /* about how many elements one item touches */
    int64_t spare_floats;
};

/* Fails, before any item has run, only for want of memory. */
ixb_status parallel_run(const struct op_call *call, struct parallel_work work);

/* Defines a kernel that is one parallel_run. `plan` maps the call to its work. */
#define PARALLEL_KERNEL(name, plan)                                                                \
    static ixb_status run(const struct op_call *call, int reading) {                               \
        (void)reading;                                                                             \
        return parallel_run(call, plan(call));                                                     \
    }                                                                                              \
    IXB_KERNEL(name) = {.run = run}

#endif
