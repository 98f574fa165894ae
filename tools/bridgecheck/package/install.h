// Puts a package's files into the store's overlay, where its installer would put them.
#ifndef PACKAGE_INSTALL_H
#define PACKAGE_INSTALL_H

#include "package/unpack.h"
#include "resolve/system.h"

struct installed_file {
    const char *path, *name; // in the overlay, and in the package
};

struct package_files {
    LIST_OF(struct installed_file);
};

// These return NULL, or what is wrong.

// On the system, with any others. `prefix` is for a wheel, conda package or tarball, and may be
// NULL.
const char *package_install(struct system *system, const char *path, const char *prefix,
                            struct package_files *installed);
// By itself, below its own path and STORE_MEMBER_MARK.
const char *package_install_apart(struct store *store, const char *path,
                                  struct package_files *installed);

#endif
