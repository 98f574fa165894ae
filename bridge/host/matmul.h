/* The product behind linear and group_gemm, summed in fp32 and rounded once. */
#ifndef IXB_HOST_MATMUL_H
#define IXB_HOST_MATMUL_H

#include "core/kernel.h"

struct matmul {
    struct view output;         /* [any, n] */
    struct view input;          /* [m, k] */
    struct view weight;         /* [n, k] */
    struct view bias;           /* [n], optional */
    const int32_t *output_rows; /* where each of the m results goes; NULL for rows 0 to m - 1 */
};

ixb_status matmul_run(const struct op_call *call, const struct matmul *matmul);

#endif
