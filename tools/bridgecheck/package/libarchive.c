#include "package/libarchive.h"

#include "common/text.h"

#include <dlfcn.h>

#ifdef BRIDGECHECK_STATIC
const struct libarchive *libarchive_open(const char **error) {
    *error = "a static bridgecheck cannot read packages; unpack it, or use the dynamic build";
    return NULL;
}
#else
#define ARCHIVE_FUNCTION(name)                                                                     \
    { "archive_" #name, offsetof(struct libarchive, name) }
#define ZLIB_FUNCTION(name)                                                                        \
    { #name, offsetof(struct libarchive, name) }

const struct libarchive *libarchive_open(const char **error) {
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {
        ARCHIVE_FUNCTION(read_new),
        ARCHIVE_FUNCTION(read_support_filter_all),
        ARCHIVE_FUNCTION(read_support_format_raw),
        ARCHIVE_FUNCTION(read_support_format_cpio),
        ARCHIVE_FUNCTION(read_support_format_tar),
        ARCHIVE_FUNCTION(read_support_format_zip_seekable),
        ARCHIVE_FUNCTION(read_open_memory),
        ARCHIVE_FUNCTION(read_open),
        ARCHIVE_FUNCTION(read_next_header),
        ARCHIVE_FUNCTION(read_data),
        ARCHIVE_FUNCTION(read_free),
        ARCHIVE_FUNCTION(error_string),
        ARCHIVE_FUNCTION(entry_pathname),
        ARCHIVE_FUNCTION(entry_symlink),
        ARCHIVE_FUNCTION(entry_hardlink),
        ARCHIVE_FUNCTION(entry_filetype),
        ARCHIVE_FUNCTION(entry_size),
        ARCHIVE_FUNCTION(write_new),
        ARCHIVE_FUNCTION(write_set_format_mtree),
        ARCHIVE_FUNCTION(write_set_options),
        ARCHIVE_FUNCTION(write_open_memory),
        ARCHIVE_FUNCTION(write_header),
        ARCHIVE_FUNCTION(write_data),
        ARCHIVE_FUNCTION(write_free),
        ARCHIVE_FUNCTION(entry_new),
        ARCHIVE_FUNCTION(entry_set_pathname),
        ARCHIVE_FUNCTION(entry_set_filetype),
        ARCHIVE_FUNCTION(entry_set_size),
        ARCHIVE_FUNCTION(entry_free),
        ZLIB_FUNCTION(inflateInit2_),
        ZLIB_FUNCTION(inflate),
        ZLIB_FUNCTION(inflateReset),
        ZLIB_FUNCTION(inflateEnd),
    };
    static struct libarchive table;
    // A handle also gives the symbols of what its library needs, and libarchive needs zlib.
    void *library = dlopen("libarchive.so.13", RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = library ? dlsym(library, functions[i].name) : NULL;
        if (!address) {
            *error = "reading a package needs libarchive.so.13; install libarchive13 (Debian, "
                     "Ubuntu) or libarchive (Fedora, Kylin), or unpack it yourself";
            return NULL;
        }
        memcpy((char *)&table + functions[i].offset, (const void *)&address, sizeof address);
    }
    return &table;
}
#endif
