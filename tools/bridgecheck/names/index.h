// An object's symbols by key (see key.h). Built on first use, and kept with the object.
#ifndef NAMES_INDEX_H
#define NAMES_INDEX_H

#include "names/key.h"
#include "read/object.h"

enum name_table {
    NAMES_DYNAMIC, // exports and imports
    NAMES_PRIVATE, // local and hidden definitions
};

struct indexed_name {
    const char *name;
    uint32_t symbol; // in the dynamic table; 0 for a private name
    uint32_t hash;
    struct indexed_name *next;
    const struct signature *signature;
};

// Both give NULL when no more names have this key. Now and then a name of another key is given.
struct indexed_name *index_first(struct object *object, enum name_table table, struct key key);
struct indexed_name *index_next(const struct indexed_name *name);
const struct signature *index_signature(const struct object *object, struct indexed_name *name);

#endif
