#include "read/ld_cache.h"

#include "read/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CACHE_MAX_SIZE = 64 << 20,
    CACHE_OLD_COUNT = 12,
    CACHE_OLD_HEADER = 16,
    CACHE_OLD_ENTRY = 12,
    CACHE_NEW_COUNT = 20,
    CACHE_NEW_HEADER = 48,
    CACHE_NEW_ENTRY = 24,
    CACHE_ENTRY_KEY = 4,
    CACHE_ENTRY_PATH = 8,
    CACHE_ENTRY_HWCAP = 16,
};

struct cache_table {
    const unsigned char *entries;
    size_t count, entry_size;
    const unsigned char *strings, *end;
    bool big_endian;
};

static uint32_t cache_word(const unsigned char *bytes, bool big_endian) {
    uint32_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return big_endian == machine_own().big_endian ? word : __builtin_bswap32(word);
}

// Older files do not state their byte order, but only one order gives a count that fits.
static bool find_entries(struct cache_table *table, const unsigned char *start, const char *magic,
                         size_t count_offset, size_t header_size) {
    size_t size = (size_t)(table->end - start);
    if (size < header_size || memcmp(start, magic, strlen(magic)) != 0)
        return false;
    table->entries = start + header_size;
    for (int order = 0; order < 2; order++) {
        table->big_endian = order;
        table->count = cache_word(start + count_offset, table->big_endian);
        if (table->count <= (size - header_size) / table->entry_size)
            return true;
    }
    return false;
}

static struct cache_table find_table(const unsigned char *bytes, size_t size) {
    struct cache_table old = {.entry_size = CACHE_OLD_ENTRY, .end = bytes + size};
    size_t new_offset = 0;
    if (find_entries(&old, bytes, "ld.so-1.7.0", CACHE_OLD_COUNT, CACHE_OLD_HEADER)) {
        old.strings = old.entries + old.count * CACHE_OLD_ENTRY;
        new_offset = ((size_t)(old.strings - bytes) + 7) & ~(size_t)7;
    } else {
        old.count = 0;
    }
    if (new_offset > size)
        return old;
    struct cache_table new = {
        .entry_size = CACHE_NEW_ENTRY, .strings = bytes + new_offset, .end = old.end};
    bool has_new =
        find_entries(&new, new.strings, "glibc-ld.so.cache1.1", CACHE_NEW_COUNT, CACHE_NEW_HEADER);
    return has_new ? new : old;
}

static const char *cache_string(const struct cache_table *table, const unsigned char *field) {
    size_t offset = cache_word(field, table->big_endian);
    size_t size = (size_t)(table->end - table->strings);
    if (offset >= size)
        return NULL;
    const unsigned char *start = table->strings + offset;
    return memchr(start, '\0', size - offset < PATH_MAX ? size - offset : PATH_MAX)
               ? (const char *)start
               : NULL;
}

struct map ld_cache_parse(struct arena *arena, const void *bytes, size_t size) {
    static const unsigned char no_capability[8];
    struct cache_table table = find_table(bytes, size);
    struct ld_cache_entry *entries = ARENA_NEW(arena, struct ld_cache_entry, table.count);
    struct map by_name = {0};
    // Backwards, with each new entry put at the head of its list.
    for (size_t i = table.count; i-- > 0;) {
        const unsigned char *record = table.entries + i * table.entry_size;
        const char *name = cache_string(&table, record + CACHE_ENTRY_KEY);
        struct ld_cache_entry entry = {.path = cache_string(&table, record + CACHE_ENTRY_PATH)};
        if (!name || !entry.path)
            continue;
        entry.needs_capability = table.entry_size == CACHE_NEW_ENTRY &&
                                 memcmp(record + CACHE_ENTRY_HWCAP, no_capability, 8) != 0;
        struct ld_cache_entry *head = map_add(arena, &by_name, name, &entries[i]);
        if (head != &entries[i]) {
            entries[i] = *head;
            entry.next = &entries[i];
        }
        *head = entry;
    }
    return by_name;
}

const char *ld_cache_bytes(struct arena *arena, const char *path, size_t *size) {
    struct stat status;
    *size = 0;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > CACHE_MAX_SIZE)
        return "";
    char *bytes = arena_array(arena, (size_t)status.st_size, 1);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return "";
    ssize_t count = read(fd, bytes, (size_t)status.st_size);
    close(fd);
    *size = count > 0 ? (size_t)count : 0;
    return bytes;
}

struct map ld_cache_read(struct arena *arena, const char *path) {
    size_t size = 0;
    const char *bytes = ld_cache_bytes(arena, path, &size);
    return ld_cache_parse(arena, bytes, size);
}
