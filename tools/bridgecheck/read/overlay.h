// The members of packages and stages, laid over the file system at the paths where they would be
// installed. They exist only here, so no name or link in a package can make the checker write
// anywhere.
#ifndef READ_OVERLAY_H
#define READ_OVERLAY_H

#include "common/map.h"
#include "read/object.h"

// The names of one file share it.
struct content {
    const unsigned char *bytes;
    size_t size;
    struct object *object; // once it has been opened
    const char *digest;    // in hexadecimal, if its package lists one to compare
};

// A folder has neither content nor link.
struct member {
    const char *shown;  // the package's path and the member's name in it; NULL for a folder
    const char *source; // where a member of a stage lies now; its content is then empty
    struct content *content;
    const char *link;
    int manylinux;        // 28 if it is of a manylinux_2_28 wheel; else 0
    struct strings names; // in a folder
    bool is_removed;      // the host has a file here, which the installer would delete
    bool replaces_folder; // what the host has at this path is hidden, and not merged
};

// Starts as {0}. Its paths are absolute, and lead through no link.
struct overlay {
    struct map members;
    struct map by_name; // from a file's name to the path of a member that has it
    bool runs_ldconfig;
    struct strings unrecorded; // each target_home_of a binary that is overwritten and has no owner
};

// NULL if there is none.
struct member *overlay_find(const struct overlay *overlay, const char *path);
// The member at that path. A new one is a folder, as are the ones above it.
struct member *overlay_add(struct arena *arena, struct overlay *overlay, const char *path);

#endif
