// The kinds of thing that can be installed.
#ifndef READ_PACKAGE_KIND_H
#define READ_PACKAGE_KIND_H

#include <stddef.h>

enum package_kind {
    PACKAGE_NONE,
    PACKAGE_WHEEL,
    PACKAGE_DEB,
    PACKAGE_RPM,
    PACKAGE_CONDA,
    PACKAGE_TARBALL,
    PACKAGE_STAGE // a folder that an install has filled; no name tells that
};

// By its name alone.
enum package_kind package_kind_of(const char *path);
// The length of a name before its version: 4 for demo-1.0.tar.gz and for demo_v2.
size_t package_stem_length(const char *name);

#endif
