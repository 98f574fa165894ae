// A stage: the folder that `make install DESTDIR=...` fills. It is read as a package would be.
#ifndef PACKAGE_STAGE_H
#define PACKAGE_STAGE_H

#include "package/package.h"

// Whether the folder is laid out as a root is, with usr or opt, and is not the system's own root.
bool stage_is_destdir(const struct store *store, const char *folder);
// Lists the files under `package->path`. Returns NULL, or what is wrong.
const char *stage_read(struct arena *arena, struct installable *package);

#endif
