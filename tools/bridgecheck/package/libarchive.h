// The few functions of libarchive and zlib that are used. They are opened when the first package is
// named, so neither is needed to build or to start. libarchive's ABI has been libarchive.so.13
// since release 3.1.
#ifndef PACKAGE_LIBARCHIVE_H
#define PACKAGE_LIBARCHIVE_H

#include <stdint.h>
#include <sys/types.h>

enum {
    ARCHIVE_OK = 0,
    ARCHIVE_EOF = 1,
    ARCHIVE_WARN = -20,
    ZLIB_OK = 0,
    ZLIB_STREAM_END = 1,
    ZLIB_GZIP_WINDOW = 16 + 15 // the largest window, inside gzip's header and checksum
};

struct archive;
struct archive_entry;

// zlib's z_stream, which has had this layout throughout release 1.
struct inflation {
    const unsigned char *input;
    unsigned input_size;
    unsigned long input_total;
    char *output;
    unsigned output_size;
    unsigned long output_total;
    const char *message;
    void *state, *allocator[3];
    int data_type;
    unsigned long checksum, reserved;
};

typedef ssize_t archive_reader(struct archive *archive, void *source, const void **bytes);

struct libarchive {
    struct archive *(*read_new)(void);
    int (*read_support_filter_all)(struct archive *);
    int (*read_support_format_raw)(struct archive *);
    int (*read_support_format_cpio)(struct archive *);
    int (*read_support_format_tar)(struct archive *);
    int (*read_support_format_zip_seekable)(struct archive *);
    int (*read_open_memory)(struct archive *, const void *, size_t);
    int (*read_open)(struct archive *, void *, void *, archive_reader *, void *);
    int (*read_next_header)(struct archive *, struct archive_entry **);
    ssize_t (*read_data)(struct archive *, void *, size_t);
    int (*read_free)(struct archive *);
    const char *(*error_string)(struct archive *);
    const char *(*entry_pathname)(struct archive_entry *);
    const char *(*entry_symlink)(struct archive_entry *);
    const char *(*entry_hardlink)(struct archive_entry *);
    mode_t (*entry_filetype)(struct archive_entry *);
    int64_t (*entry_size)(struct archive_entry *);

    struct archive *(*write_new)(void);
    int (*write_set_format_mtree)(struct archive *);
    int (*write_set_options)(struct archive *, const char *);
    int (*write_open_memory)(struct archive *, void *, size_t, size_t *);
    int (*write_header)(struct archive *, struct archive_entry *);
    ssize_t (*write_data)(struct archive *, const void *, size_t);
    int (*write_free)(struct archive *);
    struct archive_entry *(*entry_new)(void);
    void (*entry_set_pathname)(struct archive_entry *, const char *);
    void (*entry_set_filetype)(struct archive_entry *, unsigned);
    void (*entry_set_size)(struct archive_entry *, int64_t);
    void (*entry_free)(struct archive_entry *);

    int (*inflateInit2_)(struct inflation *, int window, const char *release, int struct_size);
    int (*inflate)(struct inflation *, int flush);
    int (*inflateReset)(struct inflation *);
    int (*inflateEnd)(struct inflation *);
};

// NULL, with what to do in `*error`, if it cannot be had.
const struct libarchive *libarchive_open(const char **error);

#endif
