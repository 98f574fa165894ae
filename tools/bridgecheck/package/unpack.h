// Reads the members of a package's archives. Their bytes go into one scratch file that has no name,
// and so goes away however the process ends.
#ifndef PACKAGE_UNPACK_H
#define PACKAGE_UNPACK_H

#include "package/package.h"
#include "package/stream.h"

#include <stdio.h>

enum {
    PACKAGE_MAX_MEMBERS = 200000,
    PACKAGE_MAX_GIB = 16, // unpacked
    PACKAGE_MAX_NAME = 1024,
    PACKAGE_MAX_DEPTH = 64
};

struct stored {
    struct content *content;
    size_t offset; // in the scratch file
};

struct unpacking {
    struct arena *arena;
    const struct libarchive *library;

    // A format's reader sets these before it unpacks an archive.
    struct packed_files *files; // where the members are listed
    const char *algorithm;      // of each member's digest, or NULL
    bool keeps_all;             // even the bytes that no check reads
    bool links_are_text;

    char *block;
    FILE *scratch;
    size_t scratch_size, members;
    uint64_t unpacked_size;
    struct {
        LIST_OF(struct stored);
    } stored;
    struct map by_name; // the contents, for hard links and for checksums
    struct map links;   // from a symbolic link's name to its target
};

typedef int archive_format(struct archive *archive);

// All of these return NULL, or what is wrong.

// After a success, the caller closes the scratch file.
const char *unpack_begin(struct arena *arena, struct unpacking *unpacking);
// A tar or cpio archive, compressed or not.
const char *unpack_span(struct unpacking *unpacking, struct span span, archive_format *format);
// With no `visit`, the zip file's members are the package's. Else each is handed to it.
const char *unpack_zip(struct unpacking *unpacking, struct span whole,
                       const char *(*visit)(struct unpacking *, struct stream *, const char *name,
                                            struct installable *),
                       struct installable *package);
// The stream is left open.
const char *unpack_stream(struct unpacking *unpacking, struct stream *stream,
                          archive_format *format);
// The members have their bytes only after this.
const char *unpack_finish(struct unpacking *unpacking);
// Compares a member's digest with the one in `list`, a file of the package. A library that is
// listed must be there.
const char *unpack_check_digest(const struct unpacking *unpacking, const char *name,
                                const char *digest, const char *list);
// The message for a damaged package.
const char *unpack_damage(struct arena *arena, const char *reason);

#endif
