// Advice about a library that a conda environment holds.
#ifndef JUDGE_CONDA_H
#define JUDGE_CONDA_H

#include "resolve/closure.h"

// How to get a newer release of the library; NULL if it lies in no conda environment.
const char *conda_update_advice(const struct closure *closure, const struct loaded *library);

#endif
