// What the target system's loader has built in, learnt from that system's files.
#ifndef RESOLVE_PLATFORM_H
#define RESOLVE_PLATFORM_H

#include "read/store.h"

struct platform {
    struct machine machine;
    int glibc_minor;                // 36 for glibc 2.36; 0 if unknown
    int x86_level;                  // of this processor; 0 for another machine
    uint64_t page_size;             // of the host of a snapshot; else 0
    const char *lib;                // $LIB
    const char *name;               // $PLATFORM
    struct strings default_folders; // as paths of this host
    struct strings subfolders;      // the hwcaps subfolders that are searched first, best first
    struct map cache;               // see ld_cache.h
    struct map folders;             // what search.c knows of each folder
    struct map neighbours;          // what judge/neighbours.c knows of each folder
    struct map conda_advice;        // what judge/conda.c knows of each library
    const struct strings *cached_folders[2]; // kept by ldconfig.c: before the install, and after it
};

struct platform *platform_learn(struct store *store, struct machine machine);
// Whether the path lies in or below a default folder.
bool platform_is_system_path(const struct platform *platform, const char *path);

#endif
