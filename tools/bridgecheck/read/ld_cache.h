// /etc/ld.so.cache, in its old, new and combined formats and in either byte order.
#ifndef READ_LD_CACHE_H
#define READ_LD_CACHE_H

#include "common/map.h"

#include <stdbool.h>

struct ld_cache_entry {
    const char *path;
    bool needs_capability;       // it lies in a hwcaps subfolder
    struct ld_cache_entry *next; // of the same name, in the file's order
};

// Maps a library's name to its first entry. As for the loader, a damaged cache is an empty one.
// The bytes must outlive the map.
struct map ld_cache_parse(struct arena *arena, const void *bytes, size_t size);
// The file as it is. Its size is 0 if it cannot be read.
const char *ld_cache_bytes(struct arena *arena, const char *path, size_t *size);
struct map ld_cache_read(struct arena *arena, const char *path);

#endif
