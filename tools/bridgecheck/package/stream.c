#include "package/stream.h"

#include <string.h>

enum {
    LONGEST_PADDING = 64 << 20 // after the last member
};

struct span span_part(struct span span, size_t start, size_t size) {
    return (struct span){span.bytes + start, size};
}

bool span_starts(struct span span, const char *magic) {
    return span.size >= strlen(magic) && memcmp(span.bytes, magic, strlen(magic)) == 0;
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
    if (!span_starts(span, GZIP_MAGIC)) {
        new_filter(stream);
        start_filter(stream,
                     stream->library->read_open_memory(stream->filter, span.bytes, span.size));
        return;
    }
    // libarchive ignores gzip's checksum, and zlib does not.
    stream->unread = span;
    stream->gzip = ARENA_NEW(stream->arena, struct inflation, 1);
    if (stream->library->inflateInit2_(stream->gzip, ZLIB_GZIP_WINDOW, "1", sizeof *stream->gzip) !=
        ZLIB_OK)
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

// As for gzip itself, several streams may follow one another, and what else follows is ignored.
static ssize_t read_gzip(struct stream *stream) {
    struct inflation *gzip = stream->gzip;
    gzip->output = stream->block;
    gzip->output_size = STREAM_BLOCK;
    while (gzip->output_size && !stream->gzip_ended) {
        struct span unread = stream->unread;
        gzip->input = unread.bytes;
        gzip->input_size = unread.size < STREAM_BLOCK ? (unsigned)unread.size : STREAM_BLOCK;
        int status = stream->library->inflate(gzip, 0);
        if (status != ZLIB_OK && status != ZLIB_STREAM_END)
            return fail_stream(stream, gzip->message);
        size_t taken = (size_t)(gzip->input - unread.bytes);
        stream->unread = span_part(unread, taken, unread.size - taken);
        if (status == ZLIB_STREAM_END) {
            stream->gzip_ended = !span_starts(stream->unread, GZIP_MAGIC);
            stream->library->inflateReset(gzip);
        }
    }
    return STREAM_BLOCK - (ssize_t)gzip->output_size;
}

ssize_t stream_read(struct archive *archive, void *source, const void **bytes) {
    struct stream *stream = source;
    const struct libarchive *library = stream->library;
    (void)archive;
    *bytes = stream->block;
    if (stream->failure)
        return -1;
    if (stream->gzip)
        return read_gzip(stream);
    ssize_t count = library->read_data(stream->filter, stream->block, STREAM_BLOCK);
    return count < 0 ? fail_stream(stream, library->error_string(stream->filter)) : count;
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
        stream->library->inflateEnd(stream->gzip);
    return stream->failure;
}
