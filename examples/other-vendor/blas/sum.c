#include "tinymath.h"
#include "tinymath_prototypes.h"

float tinymath_sum(int count, const float *x) {
    return cblas_ssum(count, x, 1);
}
