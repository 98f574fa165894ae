#ifndef IXB_WIDE_PRODUCT_H
#define IXB_WIDE_PRODUCT_H

/* CoreX 3.2's cuBLAS is reported right up to this output width. At 196,608 it gave zeros and NaN,
 * and no error. Vocabularies are wider than that. */
enum {
    WIDEST_LIBRARY_PRODUCT = 131072
};

#endif
