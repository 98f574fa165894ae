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
    ARCHIVE_WARN = -20
};

struct archive;
struct archive_entry;
struct gzip_file;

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

    struct gzip_file *(*gzdopen)(int, const char *);
    int (*gzread)(struct gzip_file *, void *, unsigned);
    const char *(*gzerror)(struct gzip_file *, int *);
    int (*gzclose)(struct gzip_file *);
};

// NULL, with what to do in `*error`, if it cannot be had.
const struct libarchive *libarchive_open(const char **error);

#endif
