// What only the section headers tell. The loader needs none of it, so damage here is ignored.
#ifndef READ_SECTION_H
#define READ_SECTION_H

#include "read/object.h"

// The functions and data in the full symbol table that are local or hidden. Empty if stripped.
struct strings section_local_names(struct arena *arena, const struct object *object);

struct section {
    const unsigned char *bytes;
    size_t size;
};

struct sections {
    LIST_OF(struct section);
};

// The sections that have one of the space-separated names. False if the headers are gone.
bool section_find(struct arena *arena, const struct object *object, const char *names,
                  struct sections *found);

#endif
