/* The products of a whole library, with the loops that it chose. See tests/matrix/processors. */
#include "serving/products.h"

int main(void) {
    return count_wrong_products() > 0;
}
