// A conda package is a zip file of two tarballs, or in its older form one tarball. Either way, its
// info/paths.json has a checksum of each file.
#include "package/formats.h"

#include "common/json_reader.h"

#include <fnmatch.h>

static const char *check_paths(const struct unpacking *unpacking,
                               const struct installable *package) {
    const char *flaw = NULL, *error = NULL;
    const char *text = package_text(unpacking->arena, &package->control, "info/paths.json");
    const struct json_value *paths =
        json_member(json_parse(unpacking->arena, text, &error), "paths");
    for (size_t i = 0; paths && !flaw && i < paths->count; i++) {
        const struct json_value *name = json_member(&paths->items[i], "_path");
        const struct json_value *sum = json_member(&paths->items[i], "sha256");
        if (name && name->string && sum && sum->string)
            flaw = unpack_check_digest(unpacking, name->string, sum->string, "paths.json");
    }
    return flaw;
}

static const char *unpack_conda_part(struct unpacking *unpacking, struct stream *stream,
                                     const char *name, struct installable *package) {
    bool holds_files = fnmatch("pkg-*.tar*", name, 0) == 0;
    if (!holds_files && fnmatch("info-*.tar*", name, 0) != 0)
        return NULL;
    unpacking->files = holds_files ? &package->files : &package->control;
    unpacking->algorithm = holds_files ? "sha256" : NULL;
    return unpack_stream(unpacking, stream, unpacking->library->read_support_format_tar);
}

const char *conda_read(struct unpacking *unpacking, struct span whole,
                       struct installable *package) {
    const char *flaw = unpack_zip(unpacking, whole, unpack_conda_part, package);
    if (flaw || (flaw = unpack_finish(unpacking)))
        return flaw;
    // A package that only names others has no files.
    if (!package->files.count && !package->control.count)
        return unpack_damage(unpacking->arena, "it has no member pkg-*.tar*");
    return check_paths(unpacking, package);
}

const char *tarball_read(struct unpacking *unpacking, struct span whole,
                         struct installable *package) {
    struct arena *arena = unpacking->arena;
    bool may_be_conda = string_ends(package->path, ".tar.bz2");
    struct packed_files all = {0};
    unpacking->files = &all;
    unpacking->algorithm = may_be_conda ? "sha256" : NULL;
    const char *flaw = unpack_span(unpacking, whole, unpacking->library->read_support_format_tar);
    if (flaw || (flaw = unpack_finish(unpacking)))
        return flaw;
    if (!may_be_conda || !map_get(&unpacking->by_name, "info/index.json")) {
        package->files = all;
        return NULL;
    }
    package->kind = PACKAGE_CONDA;
    for (size_t i = 0; i < all.count; i++) {
        struct packed_files *list =
            string_starts(all.items[i].name, "info/") ? &package->control : &package->files;
        LIST_PUSH(arena, list, all.items[i]);
    }
    return check_paths(unpacking, package);
}
