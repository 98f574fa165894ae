#include "tinymath.h"
#include "tinymath_prototypes.h"

float tinymath_dot(int count, const float *x, const float *y) {
    return cblas_sdot(count, x, 1, y, 1);
}
