// The little that the checks learn from a function's machine code. A skeleton keeps the answers.
#ifndef READ_CODE_H
#define READ_CODE_H

#include "read/object.h"

enum {
    CODE_SHORT_FUNCTION = 32 // bytes
};

// For an x86-64 IFUNC: whether its resolver follows a pointer that a relocation sets.
// For a short function: a checksum of its bytes, which is never 0. For all else: 0.
uint16_t code_trait(const struct object *object, uint32_t symbol);

#endif
