#include "tinymath.h"

float tinymath_sum(int count, const float *x) {
    float total = 0;
    for (int i = 0; i < count; i++)
        total += x[i];
    return total;
}
