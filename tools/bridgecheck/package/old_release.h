// The release that an install replaces. Its files must not make up for ones that the new release
// lacks, so those that an installer's own records list are marked as removed, in the overlay.
#ifndef PACKAGE_OLD_RELEASE_H
#define PACKAGE_OLD_RELEASE_H

#include "package/package.h"

// Both return NULL, or why the records could not be read.

// `place` is the site folder of a wheel, or the prefix of a conda package or tarball.
const char *old_release_remove(struct store *store, const struct installable *package,
                               const char *place);
// A stage or tarball has no name, so it replaces the debs and rpms whose binaries it overwrites.
const char *old_release_remove_owners(struct store *store, const struct strings *overwritten);

#endif
