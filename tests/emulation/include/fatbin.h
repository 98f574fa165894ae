/* Test fixture: the stand-in clang++ puts this before every device source, as the real one puts its
 * runtime wrapper. It leaves CoreX's marks in the object: a section that names each target, and a
 * call that registers it. */
#ifndef EMULATION_FATBIN_H
#define EMULATION_FATBIN_H

#include "cuda_runtime.h"

#pragma GCC visibility push(default)
extern "C" void **__cudaRegisterFatBinary(void *image);
#pragma GCC visibility pop

__attribute__((section(".nv_fatbin"))) static const char emulation_fatbin[] =
    "\x29\x03\x16\x20" EMULATION_TARGETS;

__attribute__((constructor)) static void emulation_register_fatbin() {
    __cudaRegisterFatBinary(const_cast<char *>(emulation_fatbin));
}

#endif
