// The two styles of symbol hash table.
#ifndef READ_HASH_H
#define READ_HASH_H

#include "read/object.h"

// Takes the tables' addresses, 0 for an absent one. Like the loader, it prefers the GNU table.
bool hash_read(struct object *object, uint64_t gnu_address, uint64_t sysv_address);
// The size of a word of the older table.
size_t hash_sysv_word(struct machine machine);
uint32_t hash_of_name(const char *name);

// The symbols that the loader would compare with a name, whose hash_of_name is `hash`.
// Both give 0 when there are no more.
uint32_t hash_first(const struct object *object, const char *name, uint32_t hash);
uint32_t hash_next(const struct object *object, uint32_t symbol, uint32_t hash);

#endif
