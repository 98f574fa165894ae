// The folder that a snapshot is written to. Each path keeps its place, and the links on its way.
#ifndef SNAPSHOT_MIRROR_H
#define SNAPSHOT_MIRROR_H

#include "read/store.h"

// Starts as {.store = ..., .root = ...}. The root must exist.
struct mirror {
    struct store *store;
    const char *root;
    const char *failure; // the first write that failed, and why; nothing is written after it

    size_t skeletons, left_out;
    uint64_t original_bytes, bytes;
    struct strings folders;  // those that were made, as paths of this host
    struct strings writable; // those that anyone may write to, as paths of the snapshot
    struct map made, by_object;
};

// Copies as much of the path as exists. A binary becomes a skeleton.
void mirror_path(struct mirror *mirror, const char *path);
// For a file that a search could find: a link if it leads to a skeleton, or else a marker that it
// was left out. Without one, a search would go on to another copy, or report it missing.
void mirror_name(struct mirror *mirror, const char *path);
// `place` is a path of the snapshot.
void mirror_write(struct mirror *mirror, const char *place, const void *bytes, size_t size);
// Makes the snapshot's own folder. Call it first.
void mirror_begin(struct mirror *mirror);

#endif
