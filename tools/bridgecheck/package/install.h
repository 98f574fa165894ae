// What "as installed" means: the target system, less what the install replaces, plus the new files
// at their final paths. Packages and stages that are named together are installed together.
#ifndef PACKAGE_INSTALL_H
#define PACKAGE_INSTALL_H

#include "package/package.h"
#include "resolve/system.h"

// Starts as {0}.
struct install_outcome {
    const char *flaw; // NULL if all are installed
    const struct installable *culprit;
    const char *unread_records; // why an old release may still count, or NULL
};

// The packages have been read.
struct install_outcome install_together(struct system *system, const struct installables *packages);
// By itself, below install_own_folder. Returns NULL, or what is wrong.
const char *install_apart(struct store *store, struct installable *package);
// A folder that only the overlay has: the package's path, and the "!" of STORE_MEMBER_MARK.
const char *install_own_folder(struct arena *arena, const char *package);

#endif
