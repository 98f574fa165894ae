// Any bytes as ld.so.cache: every path that comes out lies within them.
#include "target.h"

#include "read/ld_cache.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    struct map cache = ld_cache_parse(&arena, data, size);
    for (const struct ld_cache_entry *entry = map_get(&cache, "libdep.so"); entry;
         entry = entry->next)
        assert(entry->path >= (const char *)data &&
               entry->path + strlen(entry->path) < (const char *)data + size);
    arena_release(&arena);
    return 0;
}
