#include "tinymath.h"

float cblas_sdot(int count, const float *x, int x_step, const float *y, int y_step);

float tinymath_dot(int count, const float *x, const float *y) {
    return cblas_sdot(count, x, 1, y, 1);
}
