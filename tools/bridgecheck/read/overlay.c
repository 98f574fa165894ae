#include "read/overlay.h"

#include "common/path.h"

struct member *overlay_find(const struct overlay *overlay, const char *path) {
    return path ? map_get(&overlay->members, path) : NULL;
}

struct member *overlay_add(struct arena *arena, struct overlay *overlay, const char *path) {
    const char *new_name = NULL;
    for (const char *at = path;; at = path_folder(arena, at)) {
        struct member *known = overlay_find(overlay, at);
        struct member *member =
            known ? known
                  : map_add(arena, &overlay->members, at, ARENA_NEW(arena, struct member, 1));
        if (new_name)
            strings_add(arena, &member->names, new_name);
        if (known || !at[1])
            return overlay_find(overlay, path);
        new_name = path_name(at);
    }
}
