// Checksums. libarchive computes them for its mtree format, with the system's own crypto library.
#ifndef PACKAGE_DIGEST_H
#define PACKAGE_DIGEST_H

#include "common/arena.h"
#include "package/libarchive.h"

struct digest {
    const struct libarchive *library;
    struct archive *writer;
    char line[512];
    size_t length;
};

// The algorithm is "md5", "sha1" or "sha256". The digest must not move until it has ended.
void digest_begin(struct digest *digest, const struct libarchive *library, const char *algorithm);
void digest_add(struct digest *digest, const void *bytes, size_t size);
// In hexadecimal. NULL if the system forbids the algorithm, as FIPS mode does MD5.
const char *digest_end(struct digest *digest, struct arena *arena);

#endif
