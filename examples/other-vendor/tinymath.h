#ifndef TINYMATH_H
#define TINYMATH_H

float tinymath_dot(int count, const float *x, const float *y);
float tinymath_sum(int count, const float *x);

#endif
