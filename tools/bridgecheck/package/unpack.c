#include "package/unpack.h"

#include "common/path.h"
#include "package/libarchive.h"
#include "read/scan.h"

#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 16,
    SMALL_FILE = 1024, // settings and linker scripts are smaller
    CONTENT_ALIGNMENT = 16
};

struct stored {
    struct content *content;
    size_t offset; // in the scratch file
};

struct unpacking {
    struct arena *arena;
    const struct libarchive *library;
    enum package_kind kind;
    struct archive *outer;
    char *block, *outer_block;
    FILE *scratch;
    size_t scratch_size, members;
    uint64_t unpacked_size;
    struct {
        LIST_OF(struct stored);
    } stored;
    struct map by_name; // the contents, for hard links
    struct packed_files *files;
};

enum package_kind package_kind_of(const char *path) {
    static const char tarballs[] = ".tar .tgz .tbz2 .txz .tar.gz .tar.bz2 .tar.xz "
                                   ".tar.zst .tar.lz .tar.lz4 .tar.lzma .tar.Z";
    static const char *const endings[] = {[PACKAGE_WHEEL] = ".whl",
                                          [PACKAGE_DEB] = ".deb",
                                          [PACKAGE_RPM] = ".rpm",
                                          [PACKAGE_CONDA] = ".conda",
                                          [PACKAGE_TARBALL] = tarballs};
    const char *ending = strrchr(path_name(path), '.');
    if (ending && ending - path >= 4 && string_starts(ending - 4, ".tar"))
        ending -= 4;
    for (enum package_kind kind = PACKAGE_WHEEL; ending && kind <= PACKAGE_TARBALL; kind++)
        if (string_among(ending, endings[kind]))
            return path_is_folder(path) ? PACKAGE_NONE : kind;
    return PACKAGE_NONE;
}

static const char *damage_in(const struct unpacking *unpacking, struct archive *archive) {
    const char *reason = unpacking->library->error_string(archive);
    return arena_printf(unpacking->arena,
                        "it is damaged, or is no such package (%s); fetch or build it again",
                        reason ? reason : "it ends early");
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
           string_ends(name, "torch/__init__.py");
}

// `declared` bytes have been counted already.
static const char *store_content(struct unpacking *unpacking, struct archive *archive,
                                 const char *name, uint64_t declared, struct content *content) {
    size_t offset = unpacking->scratch_size, size = 0;
    for (ssize_t count = 0;
         (count = unpacking->library->read_data(archive, unpacking->block, BLOCK_SIZE));) {
        if (count < 0)
            return damage_in(unpacking, archive);
        if (!size && !is_read_by_checks(name, unpacking->block, (size_t)count))
            return NULL;
        size += (size_t)count;
        if (size > declared)
            return arena_printf(unpacking->arena, "its member %s is larger than it says", name);
        if (!fwrite(unpacking->block, (size_t)count, 1, unpacking->scratch))
            return scratch_failure(unpacking->arena);
    }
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
        if (unpacking->kind == PACKAGE_WHEEL) { // pip writes a link's target into a file
            file.content = ARENA_NEW(arena, struct content, 1);
            *file.content = (struct content){(const unsigned char *)link, strlen(link), NULL};
        } else {
            file.link = link;
        }
        LIST_PUSH(arena, unpacking->files, file);
        return NULL;
    }
    twin = twin ? plain_name(arena, twin) : NULL;
    file.content = twin ? map_get(&unpacking->by_name, twin) : NULL;
    if (!file.content) {
        file.content = ARENA_NEW(arena, struct content, 1);
        file.content->bytes = (const unsigned char *)"";
    }
    map_add(arena, &unpacking->by_name, file.name, file.content);
    LIST_PUSH(arena, unpacking->files, file);
    // Of the names of one file, tar gives the bytes with the first, and cpio with the last.
    uint64_t size = (uint64_t)library->entry_size(entry);
    return size ? store_content(unpacking, archive, file.name, size, file.content) : NULL;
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

static struct archive *new_archive(const struct libarchive *library,
                                   int (*format)(struct archive *)) {
    struct archive *archive = library->read_new();
    if (!archive)
        arena_exhausted();
    library->read_support_filter_all(archive);
    format(archive);
    return archive;
}

static ssize_t read_from_outer(struct archive *inner, void *source, const void **bytes) {
    struct unpacking *unpacking = source;
    (void)inner;
    *bytes = unpacking->outer_block;
    return unpacking->library->read_data(unpacking->outer, unpacking->outer_block, BLOCK_SIZE);
}

// A deb and a conda package hold their files in a tarball, beside one of metadata.
static const char *unpack_inner_tarball(struct unpacking *unpacking, const char *pattern) {
    const struct libarchive *library = unpacking->library;
    const char *flaw = NULL;
    for (struct archive_entry *entry = NULL;
         next_member(unpacking, unpacking->outer, &entry, &flaw);) {
        const char *name = library->entry_pathname(entry);
        if (!name || fnmatch(pattern, name, 0) != 0)
            continue;
        struct archive *inner = new_archive(library, library->read_support_format_tar);
        flaw = library->read_open(inner, unpacking, NULL, read_from_outer, NULL) == ARCHIVE_OK
                   ? unpack_members(unpacking, inner)
                   : damage_in(unpacking, inner);
        library->read_free(inner);
        return flaw;
    }
    return flaw ? flaw
                : arena_printf(unpacking->arena, "it has no member %s; fetch or build it again",
                               pattern);
}

static const char *unpack_archive(struct unpacking *unpacking, const char *path) {
    const struct libarchive *library = unpacking->library;
    enum package_kind kind = unpacking->kind = package_kind_of(path);
    struct archive *outer = unpacking->outer =
        new_archive(library, kind == PACKAGE_DEB       ? library->read_support_format_ar
                             : kind == PACKAGE_RPM     ? library->read_support_format_cpio
                             : kind == PACKAGE_TARBALL ? library->read_support_format_tar
                                                       : library->read_support_format_zip_seekable);
    const char *flaw = library->read_open_filename(outer, path, BLOCK_SIZE) != ARCHIVE_OK
                           ? damage_in(unpacking, outer)
                       : kind == PACKAGE_DEB   ? unpack_inner_tarball(unpacking, "data.tar*")
                       : kind == PACKAGE_CONDA ? unpack_inner_tarball(unpacking, "pkg-*.tar*")
                                               : unpack_members(unpacking, outer);
    library->read_free(outer);
    return flaw;
}

static const char *map_contents(struct unpacking *unpacking) {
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

const char *package_unpack(struct arena *arena, const char *path, struct packed_files *files) {
    const char *flaw = NULL;
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return arena_string(arena, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    struct unpacking unpacking = {.arena = arena,
                                  .library = libarchive_open(&flaw),
                                  .block = arena_array(arena, BLOCK_SIZE, 1),
                                  .outer_block = arena_array(arena, BLOCK_SIZE, 1),
                                  .files = files};
    if (!unpacking.library)
        return flaw;
    char *name = arena_printf(arena, "%s/bridgecheck.XXXXXX", scratch_folder());
    int fd = mkstemp(name);
    if (fd < 0 || unlink(name) != 0 || !(unpacking.scratch = fdopen(fd, "w+")))
        return scratch_failure(arena);
    // libarchive gives names in the locale's encoding, and drops those that it cannot express.
    setlocale(LC_CTYPE, "C.UTF-8");
    flaw = unpack_archive(&unpacking, path);
    setlocale(LC_CTYPE, "C");
    flaw = flaw ? flaw : map_contents(&unpacking);
    fclose(unpacking.scratch);
    return flaw;
}
