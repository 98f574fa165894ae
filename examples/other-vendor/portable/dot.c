#include "tinymath.h"

float tinymath_dot(int count, const float *x, const float *y) {
    float total = 0;
    for (int i = 0; i < count; i++)
        total += x[i] * y[i];
    return total;
}
