// Makes a skeleton of a sound object. read/skeleton.h says what that is.
#ifndef SNAPSHOT_STRIP_H
#define SNAPSHOT_STRIP_H

#include "read/store.h"

// The file's bytes, in the class and byte order of the original.
struct text strip_to_skeleton(struct arena *arena, struct library library);

#endif
