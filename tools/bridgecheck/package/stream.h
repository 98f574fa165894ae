// Decompresses a part of a package to its very end, where the compressor has put its checksum. A
// reader of tar or cpio stops before that.
#ifndef PACKAGE_STREAM_H
#define PACKAGE_STREAM_H

#include "common/arena.h"
#include "package/libarchive.h"

#include <stdbool.h>

enum {
    STREAM_BLOCK = 1 << 16
};

#define GZIP_MAGIC "\x1f\x8b"

// Some bytes of a mapped file.
struct span {
    const unsigned char *bytes;
    size_t size;
};

// The caller has seen that the part lies within the span.
struct span span_part(struct span span, size_t start, size_t size);
bool span_starts(struct span span, const char *magic);

// Starts as {.arena = ..., .library = ...}.
struct stream {
    struct arena *arena;
    const struct libarchive *library;
    struct archive *container, *filter;
    struct inflation *gzip;
    struct span unread; // by zlib
    bool gzip_ended;
    char *packed, *block;
    const char *failure; // the first
};

void stream_open(struct stream *stream, struct span span);
// The stream is the member that the container's reader is at.
void stream_open_member(struct stream *stream, struct archive *container);
// For libarchive's read_open, with the stream as the source.
archive_reader stream_read;
// Reads what is left, if asked to. Returns the failure, or NULL.
const char *stream_close(struct stream *stream, bool to_the_end);

#endif
