#include <stdio.h>

#include "tinymath.h"

int main(void) {
    const float x[] = {1, 2, 3};
    const float y[] = {4, 5, 6};
    printf("dot %g, sum %g\n", tinymath_dot(3, x, y), tinymath_sum(3, x));
    return 0;
}
