// Libraries that the loader does not load, but that the author may have meant to link.
#ifndef JUDGE_NEIGHBOURS_H
#define JUDGE_NEIGHBOURS_H

#include "resolve/closure.h"

// Those beside the object and its libraries, and runtimes such as libm.
struct libraries neighbours_of(const struct closure *closure, const struct loaded *object);

#endif
