// pip and conda remove the installed release of a package, so its files must not make up for
// ones that the new release lacks.
#ifndef PACKAGE_OLD_RELEASE_H
#define PACKAGE_OLD_RELEASE_H

#include "read/store.h"

// Each marks the libraries that the installer's own records list as removed, in the overlay.
void old_release_remove_wheel(struct store *store, const char *package, const char *site);
void old_release_remove_conda(struct store *store, const char *package, const char *prefix);

#endif
