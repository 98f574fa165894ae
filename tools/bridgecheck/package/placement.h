// Puts one package's files into the store's overlay.
#ifndef PACKAGE_PLACEMENT_H
#define PACKAGE_PLACEMENT_H

#include "package/package.h"

// Where the members go, as paths of this host.
struct destination {
    const char *root;   // for what a tarball lays out from /, or NULL
    const char *prefix; // for the rest
    const char *site;   // for a wheel's modules; NULL for other packages
};

// Whether a tarball's member is laid out from /.
bool placement_is_from_root(const char *name);
// Sets each file's place, and adds to `overwritten` the places at which this machine has a binary,
// unless that is NULL. Returns NULL, or what is wrong.
const char *placement_lay(struct store *store, struct installable *package,
                          const struct destination *to, struct strings *overwritten);

#endif
