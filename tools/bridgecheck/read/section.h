// What only the section headers tell. The loader needs none of it, so damage here is ignored.
#ifndef READ_SECTION_H
#define READ_SECTION_H

#include "read/object.h"

// The functions and data in the full symbol table that are local or hidden. Empty if stripped.
struct strings section_local_names(const struct object *object);
// The CoreX architectures that the object has device code for, such as ivcore10.
struct strings section_device_architectures(struct arena *arena, const struct object *object);

#endif
