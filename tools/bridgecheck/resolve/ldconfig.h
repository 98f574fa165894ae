// What ldconfig would add to the loader's cache once the packages in the overlay are installed.
#ifndef RESOLVE_LDCONFIG_H
#define RESOLVE_LDCONFIG_H

#include "resolve/platform.h"

void ldconfig_add_members(struct store *store, struct platform *platform);

#endif
