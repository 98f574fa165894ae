#include "package/digest.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void digest_begin(struct digest *digest, const struct libarchive *library, const char *algorithm) {
    *digest = (struct digest){.library = library, .writer = library->write_new()};
    struct archive_entry *entry = library->entry_new();
    if (!digest->writer || !entry)
        arena_exhausted();
    char options[32];
    snprintf(options, sizeof options, "!all,%s", algorithm);
    library->write_set_format_mtree(digest->writer);
    library->write_set_options(digest->writer, options);
    library->write_open_memory(digest->writer, digest->line, sizeof digest->line - 1,
                               &digest->length);
    library->entry_set_pathname(entry, "file");
    library->entry_set_filetype(entry, S_IFREG);
    library->entry_set_size(entry, INT64_MAX);
    library->write_header(digest->writer, entry);
    library->entry_free(entry);
}

void digest_add(struct digest *digest, const void *bytes, size_t size) {
    // One write takes less than 2 GiB.
    for (ssize_t count = 1; size && count > 0; size -= (size_t)count) {
        count = digest->library->write_data(digest->writer, bytes, size);
        bytes = (const char *)bytes + count;
    }
}

const char *digest_end(struct digest *digest, struct arena *arena) {
    static const char key[] = "digest=";
    digest->library->write_free(digest->writer);
    const char *value = strstr(digest->line, key);
    if (!value)
        return NULL;
    value += strlen(key);
    return arena_copy(arena, value, strspn(value, "0123456789abcdef"));
}
