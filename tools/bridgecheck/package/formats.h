// The readers of the package formats. Each returns NULL, or what is wrong.
#ifndef PACKAGE_FORMATS_H
#define PACKAGE_FORMATS_H

#include "package/unpack.h"

const char *deb_read(struct unpacking *unpacking, struct span whole, struct installable *package);
const char *rpm_read(struct unpacking *unpacking, struct span whole, struct installable *package);
const char *wheel_read(struct unpacking *unpacking, struct span whole, struct installable *package);
const char *conda_read(struct unpacking *unpacking, struct span whole, struct installable *package);
// A tarball that turns out to be a conda package gets that kind.
const char *tarball_read(struct unpacking *unpacking, struct span whole,
                         struct installable *package);

// Fills in what a deb's control files say. A stage that dpkg-deb is to pack has them too.
void deb_describe(struct arena *arena, struct installable *package);
// libarchive goes by a zip file's local headers and Python by its directory, so both must agree.
const char *zip_check_directory(struct arena *arena, struct span whole);

#endif
