// Libraries that the loader does not load, but that the author may have meant to link.
#ifndef JUDGE_NEIGHBOURS_H
#define JUDGE_NEIGHBOURS_H

#include "resolve/closure.h"

// The libraries that a compiler may link without being asked to.
#define NEIGHBOURS_RUNTIMES                                                                        \
    "libm.so.6 libstdc++.so.6 libgcc_s.so.1 libpthread.so.0 libdl.so.2 "                           \
    "librt.so.1 libutil.so.1 libgomp.so.1 libatomic.so.1 libz.so.1"

// Those beside the object and its libraries, and runtimes such as libm.
struct libraries neighbours_of(const struct closure *closure, const struct loaded *object);

#endif
