#include "package/stream.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_PADDING = 64 << 20 // after the last member
};

struct span span_part(struct span span, size_t start, size_t size) {
    return (struct span){span.bytes + start, size, span.fd, span.offset + start};
}

static ssize_t fail_stream(struct stream *stream, const char *reason) {
    if (!stream->failure)
        stream->failure = arena_string(stream->arena, reason ? reason : "it ends early");
    return -1;
}

static void new_filter(struct stream *stream) {
    if (!(stream->filter = stream->library->read_new()))
        arena_exhausted();
    stream->library->read_support_filter_all(stream->filter);
    stream->library->read_support_format_raw(stream->filter);
}

static void start_filter(struct stream *stream, int status) {
    struct archive_entry *entry = NULL;
    if (status != ARCHIVE_OK ||
        stream->library->read_next_header(stream->filter, &entry) != ARCHIVE_OK)
        fail_stream(stream, stream->library->error_string(stream->filter));
}

void stream_open(struct stream *stream, struct span span) {
    stream->block = arena_array(stream->arena, STREAM_BLOCK, 1);
    if (span.size < 2 || memcmp(span.bytes, "\x1f\x8b", 2) != 0) {
        new_filter(stream);
        start_filter(stream,
                     stream->library->read_open_memory(stream->filter, span.bytes, span.size));
        return;
    }
    // libarchive ignores gzip's checksum, and zlib does not.
    int fd = lseek(span.fd, (off_t)span.offset, SEEK_SET) < 0 ? -1 : dup(span.fd);
    if (fd < 0)
        fail_stream(stream, strerror(errno));
    else if (!(stream->gzip = stream->library->gzdopen(fd, "r")))
        arena_exhausted();
}

static ssize_t read_container(struct archive *filter, void *source, const void **bytes) {
    struct stream *stream = source;
    (void)filter;
    *bytes = stream->packed;
    ssize_t count = stream->library->read_data(stream->container, stream->packed, STREAM_BLOCK);
    return count < 0 ? fail_stream(stream, stream->library->error_string(stream->container))
                     : count;
}

void stream_open_member(struct stream *stream, struct archive *container) {
    stream->container = container;
    stream->packed = arena_array(stream->arena, STREAM_BLOCK, 1);
    stream->block = arena_array(stream->arena, STREAM_BLOCK, 1);
    new_filter(stream);
    start_filter(stream,
                 stream->library->read_open(stream->filter, stream, NULL, read_container, NULL));
}

ssize_t stream_read(struct archive *archive, void *source, const void **bytes) {
    struct stream *stream = source;
    const struct libarchive *library = stream->library;
    (void)archive;
    *bytes = stream->block;
    if (stream->failure)
        return -1;
    if (stream->filter) {
        ssize_t count = library->read_data(stream->filter, stream->block, STREAM_BLOCK);
        return count < 0 ? fail_stream(stream, library->error_string(stream->filter)) : count;
    }
    int count = library->gzread(stream->gzip, stream->block, STREAM_BLOCK), error = 0;
    const char *reason = library->gzerror(stream->gzip, &error), *colon = strchr(reason, ' ');
    return count <= 0 && error ? fail_stream(stream, colon ? colon + 1 : reason) : count;
}

static void drain(struct stream *stream, archive_reader *reader) {
    const void *bytes = NULL;
    size_t total = 0;
    for (ssize_t count = 0; !stream->failure && (count = reader(NULL, stream, &bytes)) > 0;)
        if ((total += (size_t)count) > LONGEST_PADDING)
            fail_stream(stream, "it goes on far past its last member");
}

const char *stream_close(struct stream *stream, bool to_the_end) {
    if (to_the_end)
        drain(stream, stream_read);
    if (to_the_end && stream->container)
        drain(stream, read_container);
    if (stream->filter)
        stream->library->read_free(stream->filter);
    if (stream->gzip)
        stream->library->gzclose(stream->gzip);
    return stream->failure;
}
