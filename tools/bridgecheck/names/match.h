// Which of an object's symbols an entry means.
#ifndef NAMES_MATCH_H
#define NAMES_MATCH_H

#include "names/entry.h"
#include "read/object.h"

struct matches {
    LIST_OF(uint32_t);
};

// Only exports that the loader can find. A name without @VERSION means the default version.
struct matches match_exports(struct arena *arena, struct object *object, const struct entry *entry);
// Of the exports whose names a glob matches, those that match_exports would give.
struct matches match_versions(struct arena *arena, const struct object *object,
                              const struct entry *entry, struct matches named);
// Whether the object leaves such a symbol undefined.
bool match_import(struct object *object, const struct entry *entry);
// Whether the object defines such a symbol without exporting it.
bool match_private(struct object *object, const struct entry *entry);

#endif
