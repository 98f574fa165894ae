#include "tinymath.h"

float cblas_ssum(int count, const float *x, int step);

float tinymath_sum(int count, const float *x) {
    return cblas_ssum(count, x, 1);
}
