// Symbol versions: those that an object defines, and those that it needs.
#ifndef READ_VERSION_H
#define READ_VERSION_H

#include "read/object.h"

enum {
    VERSION_HIDDEN = 0x8000,
    VERSION_INDEX = 0x7fff
};

// Takes the addresses of DT_VERSYM, DT_VERDEF and DT_VERNEED, 0 for an absent one.
bool version_read(struct object *object, uint64_t symbols, uint64_t definitions, uint64_t needs);

struct version_extent {
    uint32_t count; // of definitions, or of files that versions are needed from
    size_t size;
};

// How far the table of definitions or of `needs` reaches that version_read has accepted.
struct version_extent version_extent(const struct object *object, uint64_t address, bool needs);
// Whether the object is part of glibc, going by the versions that it defines.
bool version_is_glibcs(const struct object *object);
bool version_is_defined(const struct object *object, const char *name);

#endif
