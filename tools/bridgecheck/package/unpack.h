// Reads the files that a package would install. Their bytes go into one scratch file that has no
// name, and so goes away however the process ends.
#ifndef PACKAGE_UNPACK_H
#define PACKAGE_UNPACK_H

#include "read/overlay.h"

enum {
    PACKAGE_MAX_MEMBERS = 200000,
    PACKAGE_MAX_GIB = 16, // unpacked
    PACKAGE_MAX_NAME = 1024,
    PACKAGE_MAX_DEPTH = 64
};

enum package_kind {
    PACKAGE_NONE,
    PACKAGE_WHEEL,
    PACKAGE_DEB,
    PACKAGE_RPM,
    PACKAGE_CONDA,
    PACKAGE_TARBALL
};

// By its name alone.
enum package_kind package_kind_of(const char *path);

// A file or a link. Only a file that a check could read keeps its bytes.
struct packed_file {
    const char *name; // relative, with no "." or ".."
    struct content *content;
    const char *link;
};

struct packed_files {
    LIST_OF(struct packed_file);
};

// Returns NULL, or what is wrong.
const char *package_unpack(struct arena *arena, const char *path, struct packed_files *files);

#endif
