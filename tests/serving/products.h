/* Holds linear and group_gemm to exact results, with whatever loops are chosen. It needs no cmocka,
 * so that it also runs under an emulator. */
#ifndef IXB_TEST_PRODUCTS_H
#define IXB_TEST_PRODUCTS_H

/* Prints each wrong product, and returns how many there were. */
int count_wrong_products(void);

#endif
