// A package or a stage: its files, and what its installer does besides putting them in place.
#ifndef PACKAGE_PACKAGE_H
#define PACKAGE_PACKAGE_H

#include "read/package_kind.h"
#include "read/store.h"

// A file or a link. Only a file that a check could read keeps its bytes.
struct packed_file {
    const char *name; // relative, with no "." or ".."
    struct content *content;
    const char *link;
    const char *place; // its path in the overlay, once it is installed
};

struct packed_files {
    LIST_OF(struct packed_file);
};

struct installable {
    const char *path;
    enum package_kind kind;
    struct packed_files files;   // in the order that an installer meets them
    struct packed_files control; // the files about a deb or conda package, which are not installed
    struct strings unreadable;   // the folders of a stage that could not be listed
    const char *name;            // as its installer knows it; NULL for a stage
    const char *architecture;    // of a deb or rpm
    struct strings supersedes;   // the other packages that its install removes
    bool runs_ldconfig;
    int manylinux; // 28 for a manylinux_2_28 wheel; else 0

    const char *prefix; // where it is to lie, unless its kind decides that; or NULL
    bool overwrites;    // it may replace the files of those that were named before it
};

struct installables {
    LIST_OF(struct installable *);
};

// Reads the package at `package->path`, and holds it to its own checksums. Returns NULL, or what is
// wrong.
const char *package_read(struct store *store, struct installable *package);
// The text of the first file whose name matches the glob; "" if there is none.
const char *package_text(struct arena *arena, const struct packed_files *files, const char *glob);
// Whether one of the script's commands is ldconfig, whatever condition it stands under.
bool package_script_runs_ldconfig(struct arena *arena, const char *script);
// The name that a wheel, conda package or tarball is known by, from the name of its file or of its
// record.
const char *package_name_in(struct arena *arena, enum package_kind kind, const char *file);

#endif
