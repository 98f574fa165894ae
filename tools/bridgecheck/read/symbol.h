// Dynamic symbols, named by their index. Index 0 is no symbol.
#ifndef READ_SYMBOL_H
#define READ_SYMBOL_H

#include "read/object.h"

static inline const char *symbol_name(const struct object *object, uint32_t symbol) {
    size_t offset = object->symbols[symbol].st_name;
    return offset < object->strings_size ? object->strings + offset : "";
}

// Defined, visible, and of a kind that the loader binds to.
bool symbol_is_export(const struct object *object, uint32_t symbol);
// Whether the hash table leads to this export, as it does in an undamaged file.
bool symbol_is_findable(const struct object *object, uint32_t symbol);
bool symbol_is_import(const struct object *object, uint32_t symbol);
// NULL if it has no version.
const struct version *symbol_version(const struct object *object, uint32_t symbol);
const char *symbol_version_name(const struct object *object, uint32_t symbol);
// False for name@VERSION, which is kept for old programs and cannot be linked to anew.
bool symbol_is_default(const struct object *object, uint32_t symbol);
// A version's own name, or a marker such as _end: the linker made it, not the author.
bool symbol_is_linker_made(const struct object *object, uint32_t symbol);
const char *symbol_type(const struct object *object, uint32_t symbol);
const char *symbol_binding(const struct object *object, uint32_t symbol);

// The export that the loader would bind a reference to. `version` is the reference's, or NULL.
uint32_t symbol_resolve(const struct object *object, const char *name, uint32_t hash,
                        const struct version *version);
// The export of exactly this version, or the default one if `version` is NULL.
uint32_t symbol_find(const struct object *object, const char *name, const char *version);
// The first import whose name starts so, or 0.
uint32_t symbol_find_import(const struct object *object, const char *prefix);
// The bytes at the symbol's address, and how many its segment has left; NULL if it has none.
const unsigned char *symbol_content(const struct object *object, uint32_t symbol, size_t *left);
// The next export of this name, in any version. The first follows 0.
uint32_t symbol_next_named(const struct object *object, const char *name, uint32_t after);

#endif
