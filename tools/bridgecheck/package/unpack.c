#include "package/unpack.h"

#include "common/path.h"
#include "package/digest.h"
#include "package/formats.h"
#include "read/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALL_FILE = 1024, // settings and linker scripts are smaller
    CONTENT_ALIGNMENT = 16
};

const char *unpack_damage(struct arena *arena, const char *reason) {
    return arena_printf(arena, "it is damaged, or is no such package (%s); fetch or build it again",
                        reason ? reason : "it ends early");
}

static const char *damage_in(const struct unpacking *unpacking, struct archive *archive) {
    return unpack_damage(unpacking->arena, unpacking->library->error_string(archive));
}

static const char *scratch_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static const char *scratch_failure(struct arena *arena) {
    return arena_printf(arena, "it cannot be unpacked in %s: %s; set TMPDIR to another folder",
                        scratch_folder(), strerror(errno));
}

static const char *past_limit(struct arena *arena, int limit, const char *unit) {
    return arena_printf(arena,
                        "it is past the limit of %d %s; unpack it yourself, and name the folder",
                        limit, unit);
}

static const char *count_bytes(struct unpacking *unpacking, uint64_t size) {
    uint64_t limit = (uint64_t)PACKAGE_MAX_GIB << 30;
    if (size > limit - unpacking->unpacked_size)
        return past_limit(unpacking->arena, PACKAGE_MAX_GIB, "GiB");
    unpacking->unpacked_size += size;
    return NULL;
}

static bool is_read_by_checks(const char *name, const char *head, size_t size) {
    return size < SMALL_FILE || memcmp(head, ELFMAG, SELFMAG) == 0 ||
           scan_name_is_library(path_name(name)) || string_ends(name, ".pth") ||
           string_ends(name, ".conf") || string_ends(name, "torch/__init__.py") ||
           string_ends(name, ".dist-info/RECORD") || string_equal(name, "info/paths.json");
}

// Every byte is read, so that the archive's checksums are met. The `declared` bytes have been
// counted already. `*size` is the number that are kept.
static const char *copy_member(struct unpacking *unpacking, struct archive *archive,
                               const char *name, uint64_t declared, struct digest *digest,
                               size_t *size) {
    bool kept = unpacking->keeps_all;
    uint64_t total = 0;
    for (ssize_t count = 0;
         (count = unpacking->library->read_data(archive, unpacking->block, STREAM_BLOCK));) {
        if (count < 0)
            return damage_in(unpacking, archive);
        kept |= !total && is_read_by_checks(name, unpacking->block, (size_t)count);
        if ((total += (size_t)count) > declared)
            return arena_printf(unpacking->arena, "its member %s is larger than it says", name);
        if (digest)
            digest_add(digest, unpacking->block, (size_t)count);
        if (kept && !fwrite(unpacking->block, (size_t)count, 1, unpacking->scratch))
            return scratch_failure(unpacking->arena);
    }
    *size = kept ? (size_t)total : 0;
    return NULL;
}

static const char *store_content(struct unpacking *unpacking, struct archive *archive,
                                 const char *name, uint64_t declared, struct content *content) {
    size_t offset = unpacking->scratch_size, size = 0;
    struct digest sum, *digest = unpacking->algorithm ? &sum : NULL;
    if (digest)
        digest_begin(digest, unpacking->library, unpacking->algorithm);
    const char *flaw = copy_member(unpacking, archive, name, declared, digest, &size);
    if (digest)
        content->digest = digest_end(digest, unpacking->arena);
    if (flaw || !size)
        return flaw;
    size_t padding = -size % CONTENT_ALIGNMENT;
    if (fwrite(unpacking->block, 1, padding, unpacking->scratch) != padding)
        return scratch_failure(unpacking->arena);
    unpacking->scratch_size += size + padding;
    content->size = size;
    LIST_PUSH(unpacking->arena, &unpacking->stored, (struct stored){content, offset});
    return NULL;
}

// NULL if it leads out of the package.
static const char *plain_name(struct arena *arena, const char *name) {
    struct strings parts = strings_words(arena, name, "/"), kept = {0};
    for (size_t i = 0; i < parts.count; i++)
        if (!string_equal(parts.items[i], "."))
            strings_add(arena, &kept, parts.items[i]);
    return strings_contain(&kept, "..") ? NULL : strings_join(arena, &kept, "/");
}

static const char *unpack_member(struct unpacking *unpacking, struct archive *archive,
                                 struct archive_entry *entry) {
    const struct libarchive *library = unpacking->library;
    struct arena *arena = unpacking->arena;
    const char *given = library->entry_pathname(entry), *link = library->entry_symlink(entry);
    const char *twin = library->entry_hardlink(entry);
    if (!given)
        return "a member's name is not UTF-8";
    if (strlen(given) > PACKAGE_MAX_NAME || (link && strlen(link) > PACKAGE_MAX_NAME))
        return past_limit(arena, PACKAGE_MAX_NAME, "bytes in a name");
    struct packed_file file = {.name = plain_name(arena, given)};
    if (!file.name)
        return arena_printf(arena, "its member %s leads out of the package", given);
    if (strings_words(arena, file.name, "/").count > PACKAGE_MAX_DEPTH)
        return past_limit(arena, PACKAGE_MAX_DEPTH, "folders in a name");
    mode_t type = library->entry_filetype(entry);
    if (!*file.name || !(twin || S_ISREG(type) || (S_ISLNK(type) && link && *link)))
        return NULL;
    if (S_ISLNK(type) && link) {
        link = arena_string(arena, link);
        if (unpacking->links_are_text) {
            file.content = ARENA_NEW(arena, struct content, 1);
            *file.content =
                (struct content){.bytes = (const unsigned char *)link, .size = strlen(link)};
        } else {
            file.link = link;
        }
        map_add(arena, &unpacking->links, file.name, link);
        LIST_PUSH(arena, unpacking->files, file);
        return NULL;
    }
    twin = twin ? plain_name(arena, twin) : NULL;
    file.content = twin ? map_get(&unpacking->by_name, twin) : NULL;
    if (!file.content) {
        file.content = ARENA_NEW(arena, struct content, 1);
        file.content->bytes = (const unsigned char *)"";
    }
    if (!unpacking->keeps_all)
        map_add(arena, &unpacking->by_name, file.name, file.content);
    LIST_PUSH(arena, unpacking->files, file);
    // Of the names of one file, tar gives the bytes with the first, and cpio with the last.
    uint64_t size = (uint64_t)library->entry_size(entry);
    return size || !twin ? store_content(unpacking, archive, file.name, size, file.content) : NULL;
}

// False at the end, and on a failure, which is then in `*flaw`.
static bool next_member(struct unpacking *unpacking, struct archive *archive,
                        struct archive_entry **entry, const char **flaw) {
    int status = unpacking->library->read_next_header(archive, entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        *flaw = status == ARCHIVE_EOF ? NULL : damage_in(unpacking, archive);
    else if (++unpacking->members > PACKAGE_MAX_MEMBERS)
        *flaw = past_limit(unpacking->arena, PACKAGE_MAX_MEMBERS, "members");
    else
        *flaw = count_bytes(unpacking, (uint64_t)unpacking->library->entry_size(*entry));
    return status != ARCHIVE_EOF && !*flaw;
}

static const char *unpack_members(struct unpacking *unpacking, struct archive *archive) {
    const char *flaw = NULL;
    for (struct archive_entry *entry = NULL;
         !flaw && next_member(unpacking, archive, &entry, &flaw);)
        flaw = unpack_member(unpacking, archive, entry);
    return flaw;
}

static struct archive *new_archive(const struct libarchive *library, archive_format *format) {
    struct archive *archive = library->read_new();
    if (!archive)
        arena_exhausted();
    format(archive);
    return archive;
}

const char *unpack_stream(struct unpacking *unpacking, struct stream *stream,
                          archive_format *format) {
    const struct libarchive *library = unpacking->library;
    struct archive *archive = new_archive(library, format);
    const char *flaw = library->read_open(archive, stream, NULL, stream_read, NULL) == ARCHIVE_OK
                           ? unpack_members(unpacking, archive)
                           : damage_in(unpacking, archive);
    library->read_free(archive);
    return flaw;
}

// The decompressor's own failure says more than that of the reader that it has starved.
static const char *end_stream(struct stream *stream, const char *flaw) {
    const char *failure = stream_close(stream, !flaw);
    return failure ? unpack_damage(stream->arena, failure) : flaw;
}

const char *unpack_span(struct unpacking *unpacking, struct span span, archive_format *format) {
    struct stream stream = {.arena = unpacking->arena, .library = unpacking->library};
    stream_open(&stream, span);
    return end_stream(&stream, unpack_stream(unpacking, &stream, format));
}

const char *unpack_zip(struct unpacking *unpacking, struct span whole,
                       const char *(*visit)(struct unpacking *, struct stream *, const char *name,
                                            struct installable *),
                       struct installable *package) {
    const struct libarchive *library = unpacking->library;
    struct archive *zip = new_archive(library, library->read_support_format_zip_seekable);
    const char *flaw = library->read_open_memory(zip, whole.bytes, whole.size) == ARCHIVE_OK
                           ? zip_check_directory(unpacking->arena, whole)
                           : damage_in(unpacking, zip);
    if (!flaw && !visit)
        flaw = unpack_members(unpacking, zip);
    for (struct archive_entry *entry = NULL;
         visit && !flaw && next_member(unpacking, zip, &entry, &flaw);) {
        const char *name = library->entry_pathname(entry);
        if (!name || !library->entry_size(entry))
            continue;
        struct stream stream = {.arena = unpacking->arena, .library = library};
        stream_open_member(&stream, zip);
        flaw = end_stream(&stream, visit(unpacking, &stream, name, package));
    }
    library->read_free(zip);
    return flaw;
}

const char *unpack_check_digest(const struct unpacking *unpacking, const char *name,
                                const char *digest, const char *list) {
    struct arena *arena = unpacking->arena;
    const char *plain = plain_name(arena, name);
    const struct content *content = plain ? map_get(&unpacking->by_name, plain) : NULL;
    // Lists that were made by hand name other files too, such as DEBIAN/control.
    if (plain && !content && !map_get(&unpacking->links, plain) &&
        scan_name_is_library(path_name(plain)))
        return unpack_damage(arena,
                             arena_printf(arena, "it lacks %s, which its %s lists", plain, list));
    if (!content || !content->digest || strcasecmp(content->digest, digest) == 0)
        return NULL;
    return unpack_damage(
        arena, arena_printf(arena, "%s does not have the checksum that its %s gives", plain, list));
}

const char *unpack_finish(struct unpacking *unpacking) {
    if (fflush(unpacking->scratch) != 0)
        return scratch_failure(unpacking->arena);
    if (!unpacking->scratch_size)
        return NULL;
    const unsigned char *bytes =
        mmap(NULL, unpacking->scratch_size, PROT_READ, MAP_PRIVATE, fileno(unpacking->scratch), 0);
    if (bytes == MAP_FAILED)
        return scratch_failure(unpacking->arena);
    for (size_t i = 0; i < unpacking->stored.count; i++)
        unpacking->stored.items[i].content->bytes = bytes + unpacking->stored.items[i].offset;
    return NULL;
}

const char *unpack_begin(struct arena *arena, struct unpacking *unpacking) {
    const char *flaw = NULL;
    *unpacking = (struct unpacking){.arena = arena,
                                    .library = libarchive_open(&flaw),
                                    .block = arena_array(arena, STREAM_BLOCK, 1)};
    if (!unpacking->library)
        return flaw;
    char *name = arena_printf(arena, "%s/bridgecheck.XXXXXX", scratch_folder());
    int fd = mkstemp(name);
    if (fd < 0 || unlink(name) != 0 || !(unpacking->scratch = fdopen(fd, "w+")))
        return scratch_failure(arena);
    return NULL;
}
