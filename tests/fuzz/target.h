// What libFuzzer calls, and how a target says that a property does not hold.
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#undef NDEBUG
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
