// Walks an object's relocations, which say what the loader must look up.
#ifndef READ_RELOCATION_H
#define READ_RELOCATION_H

#include "read/object.h"

// Starts as {0}. `symbol` is as the file gives it, and may lie outside the symbol table.
struct relocation {
    uint32_t symbol, type;
    size_t table, position;
};

bool relocation_next(const struct object *object, struct relocation *relocation);
// The virtual address that it changes.
uint64_t relocation_address(const struct object *object, const struct relocation *relocation);
// Whether it belongs to the PLT, which a program may fill in at the first call.
bool relocation_is_lazy(const struct object *object, const struct relocation *relocation);

#endif
