// A deb is an ar archive of a version, a tarball of control files, and a tarball of its files.
#include "package/formats.h"

#include <ar.h>
#include <fnmatch.h>
#include <stdlib.h>

// The value of a field of the control file, with the lines that continue it; "" if there is none.
static const char *control_field(struct arena *arena, const char *control, const char *name) {
    const char *key = arena_printf(arena, "\n%s:", name);
    const char *start = strcasestr(arena_printf(arena, "\n%s", control), key);
    if (!start)
        return "";
    const char *end = start += strlen(key);
    while (*end && (*end != '\n' || end[1] == ' ' || end[1] == '\t'))
        end++;
    return string_trim(arena, arena_copy(arena, start, (size_t)(end - start)));
}

// The packages that a field names, in whichever version.
static struct strings related_packages(struct arena *arena, const char *control, const char *name) {
    struct strings entries = strings_words(arena, control_field(arena, control, name), ",|");
    struct strings names = {0};
    for (size_t i = 0; i < entries.count; i++) {
        struct strings words = strings_words(arena, entries.items[i], " \t\n(:");
        if (words.count)
            strings_add(arena, &names, words.items[0]);
    }
    return names;
}

static bool triggers_ldconfig(struct arena *arena, const char *triggers) {
    struct strings lines = strings_words(arena, triggers, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        struct strings words = strings_words(arena, lines.items[i], " \t");
        if (words.count > 1 && string_starts(words.items[0], "activate") &&
            string_equal(words.items[1], "ldconfig"))
            return true;
    }
    return false;
}

void deb_describe(struct arena *arena, struct installable *package) {
    const char *control = package_text(arena, &package->control, "control");
    package->name = control_field(arena, control, "Package");
    package->architecture = control_field(arena, control, "Architecture");
    struct strings conflicts = related_packages(arena, control, "Conflicts");
    struct strings replaces = related_packages(arena, control, "Replaces");
    // A package that is also depended on stays, in a version that does not conflict.
    struct strings needed = related_packages(arena, control, "Depends");
    struct strings needed_first = related_packages(arena, control, "Pre-Depends");
    for (size_t i = 0; i < conflicts.count; i++)
        if (strings_contain(&replaces, conflicts.items[i]) &&
            !strings_contain(&needed, conflicts.items[i]) &&
            !strings_contain(&needed_first, conflicts.items[i]))
            strings_add(arena, &package->supersedes, conflicts.items[i]);
    package->runs_ldconfig =
        triggers_ldconfig(arena, package_text(arena, &package->control, "triggers")) ||
        package_script_runs_ldconfig(arena, package_text(arena, &package->control, "postinst"));
}

static const char *check_md5sums(const struct unpacking *unpacking,
                                 const struct installable *package) {
    struct arena *arena = unpacking->arena;
    struct strings rows =
        strings_words(arena, package_text(arena, &package->control, "md5sums"), "\n");
    const char *flaw = NULL;
    for (size_t i = 0; !flaw && i < rows.count; i++) {
        const char *row = rows.items[i], *gap = row + strcspn(row, " ");
        flaw = unpack_check_digest(unpacking, gap + strspn(gap, " *"),
                                   arena_copy(arena, row, (size_t)(gap - row)), "md5sums");
    }
    return flaw;
}

static bool has_md5sums(const struct installable *package) {
    for (size_t i = 0; i < package->control.count; i++)
        if (string_equal(package->control.items[i].name, "md5sums"))
            return true;
    return false;
}

struct ar_member {
    const char *name;
    struct span content;
};

// Whether a field of a header has this form, and only blanks after it.
static bool is_ar_field(struct arena *arena, const char *field, size_t size, const char *form) {
    return !memchr(field, '\0', size) && fnmatch(arena_printf(arena, "%s*( )", form),
                                                 arena_copy(arena, field, size), FNM_EXTMATCH) == 0;
}

// Takes the next member off the front of `rest`. False if its header is damaged or it is cut short.
static bool take_ar_member(struct arena *arena, struct span *rest, struct ar_member *member) {
    const struct ar_hdr *header = (const void *)rest->bytes;
    if (rest->size < sizeof *header || memcmp(header->ar_fmag, ARFMAG, strlen(ARFMAG)) != 0 ||
        !is_ar_field(arena, header->ar_name, sizeof header->ar_name, "+([!/ ])?(/)") ||
        !is_ar_field(arena, header->ar_size, sizeof header->ar_size, "*( )+([0-9])"))
        return false;
    size_t size = strtoull(arena_copy(arena, header->ar_size, sizeof header->ar_size), NULL, 10);
    if (size > rest->size - sizeof *header)
        return false;
    const char *name = arena_copy(arena, header->ar_name, sizeof header->ar_name);
    *member = (struct ar_member){arena_copy(arena, name, strcspn(name, "/ ")),
                                 span_part(*rest, sizeof *header, size)};
    size_t taken = sizeof *header + size + (size % 2 && size < rest->size - sizeof *header);
    *rest = span_part(*rest, taken, rest->size - taken);
    return true;
}

// dpkg passes over the members whose names start with "_". `form` is that of the tarball's name.
static bool take_tarball(struct arena *arena, struct span *rest, const char *form,
                         struct ar_member *member) {
    while (take_ar_member(arena, rest, member))
        if (*member->name != '_')
            return fnmatch(form, member->name, FNM_EXTMATCH) == 0;
    return false;
}

// dpkg picks the decompressor by the name, and libarchive by the content, so both must agree.
static const char *unpack_tarball(struct unpacking *unpacking, struct ar_member member) {
    static const char *const suffixes[][2] = {
        {GZIP_MAGIC, ".gz"}, {"\3757zXZ", ".xz"}, {"\x28\xb5\x2f\xfd", ".zst"},
        {"P*M\x18", ".zst"}, {"BZh", ".bz2"},     {"]", ".lzma"},
    };
    const char *suffix = ".tar";
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (span_starts(member.content, suffixes[i][0]))
            suffix = suffixes[i][1];
    if (!string_ends(member.name, suffix))
        return unpack_damage(unpacking->arena,
                             arena_printf(unpacking->arena,
                                          "its %s is not compressed as its name says",
                                          member.name));
    return unpack_span(unpacking, member.content, unpacking->library->read_support_format_tar);
}

const char *deb_read(struct unpacking *unpacking, struct span whole, struct installable *package) {
    struct arena *arena = unpacking->arena;
    if (whole.size < SARMAG || memcmp(whole.bytes, ARMAG, SARMAG) != 0)
        return unpack_damage(arena, "it is no ar archive");
    struct span rest = span_part(whole, SARMAG, whole.size - SARMAG);
    struct ar_member version, control, data;
    if (!take_ar_member(arena, &rest, &version) || !string_equal(version.name, "debian-binary") ||
        fnmatch("2.+([0-9])\n*",
                arena_copy(arena, (const char *)version.content.bytes, version.content.size),
                FNM_EXTMATCH) != 0 ||
        !take_tarball(arena, &rest, "control.tar?(.gz|.xz|.zst)", &control) ||
        !take_tarball(arena, &rest, "data.tar?(.gz|.xz|.zst|.bz2|.lzma)", &data))
        return unpack_damage(arena, "it lacks a whole debian-binary, control.tar or data.tar");
    unpacking->files = &package->control;
    unpacking->keeps_all = true;
    const char *flaw = unpack_tarball(unpacking, control);
    unpacking->files = &package->files;
    unpacking->keeps_all = false;
    unpacking->algorithm = has_md5sums(package) ? "md5" : NULL;
    if (flaw || (flaw = unpack_tarball(unpacking, data)) || (flaw = unpack_finish(unpacking)))
        return flaw;
    deb_describe(arena, package);
    return check_md5sums(unpacking, package);
}
