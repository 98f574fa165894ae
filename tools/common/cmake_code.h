// Code for CMake to include.
#ifndef COMMON_CMAKE_CODE_H
#define COMMON_CMAKE_CODE_H

#include "common/text.h"

// One quoted argument, which CMake reads back as exactly this value. NULL is an empty one.
void cmake_code_quote(struct text *out, const char *value);

#endif
