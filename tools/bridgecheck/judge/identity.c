#include "judge/identity.h"

#include "common/path.h"
#include "common/utf8.h"
#include "read/package_kind.h"
#include "read/store.h"

#include <ctype.h>
#include <fnmatch.h>

const char *identity_text(struct arena *arena, const char *bytes) {
    struct text text = {.arena = arena};
    for (size_t length = 0; *bytes; bytes += length ? length : 1) {
        uint32_t character = 0;
        length = utf8_decode(bytes, &character);
        text_append(&text, length ? bytes : "\xef\xbf\xbd", length ? length : 3);
    }
    return text_string(&text);
}

// rc1, dev3, git's g1a2b3c4 and Debian's deb12u1 change from release to release.
static bool is_part_of_version(const char *word) {
    static const char pattern[] =
        "@(@(v|a|b|d|r|rc|alpha|beta|pre|dev|post|git|svn|ubuntu|build|snapshot|dirty)*([0-9])|"
        "deb+([0-9])u+([0-9]))";
    const char *digits = word + (string_starts(word, "git") ? 3 : *word == 'g');
    if (strlen(digits) >= 7 && !digits[strspn(digits, "0123456789abcdef")])
        return true;
    return isdigit(*word & 0xff) || fnmatch(pattern, word, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

// conda joins the hash of a build to its variant, as in cuda126h1a2b3c4.
static const char *without_build_hash(struct arena *arena, const char *word) {
    const char *hash = strrchr(word, 'h');
    bool has_hash = hash && strlen(hash) == 8 && strspn(hash + 1, "0123456789abcdef") == 7;
    return has_hash ? arena_copy(arena, word, (size_t)(hash - word)) : word;
}

// demo-1.0rc1-cuda-12.tar.gz is demo-cuda-12-tar-gz. A short number after a word belongs to the
// word, except for the number of a conda build.
static const char *lasting_package(struct arena *arena, const char *name) {
    size_t stem = package_stem_length(name);
    struct strings words = strings_words(arena, name + stem, "-_.+~^"), kept = {0};
    size_t ending = string_ends(name, ".conda") ? 1 : string_ends(name, ".tar.bz2") ? 2 : 0;
    strings_add(arena, &kept, arena_copy(arena, name, stem));
    bool after_word = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = without_build_hash(arena, words.items[i]);
        bool is_build_number = ending && i + ending + 1 == words.count;
        bool belongs =
            after_word && !is_build_number && fnmatch("[0-9]?([0-9])", word, FNM_EXTMATCH) == 0;
        after_word = *word && (belongs || !is_part_of_version(word));
        if (after_word)
            strings_add(arena, &kept, word);
    }
    return strings_join(arena, &kept, "-");
}

// A tarball's files often lie in a folder that is named after its release.
static const char *lasting_member(struct arena *arena, const char *package, const char *member) {
    size_t stem = package_stem_length(package);
    const char *rest = strchr(member, '/');
    bool in_release_folder = rest && package[stem] && strncmp(member, package, stem + 2) == 0;
    return in_release_folder ? path_join(arena, arena_copy(arena, member, stem), rest) : member;
}

// libx.so.1.2 and libx-1.2.so are releases of libx.so.1. Plug-ins that share a SONAME are not.
static bool is_release_of(const char *name, const char *soname) {
    size_t stem = strcspn(soname, "."), shorter = package_stem_length(soname);
    stem = shorter < stem ? shorter : stem;
    return !strchr(soname, '/') && strncmp(name, soname, stem) == 0 &&
           fnmatch("@(.so?(.*)|[-.][0-9]*)", name + stem, FNM_EXTMATCH) == 0;
}

static const char *lasting_path(struct arena *arena, const char *root, const char *path) {
    const char *mark = strstr(path, STORE_MEMBER_MARK);
    if (mark) {
        const char *package = path_name(arena_copy(arena, path, (size_t)(mark - path)));
        return arena_printf(arena, "%s" STORE_MEMBER_MARK "%s", lasting_package(arena, package),
                            lasting_member(arena, package, mark + strlen(STORE_MEMBER_MARK)));
    }
    path = path_normal(arena, path);
    if (package_kind_of(path))
        path = path_join(arena, path_folder(arena, path), lasting_package(arena, path_name(path)));
    return path_within(path, root) ? path + strlen(root) + (path[strlen(root)] == '/') : path;
}

const char *identity_of_file(struct arena *arena, const char *root, const char *path) {
    return path && *path ? identity_text(arena, lasting_path(arena, root, path)) : "";
}

const char *identity_by_soname(struct arena *arena, const char *file, const char *soname) {
    const char *name = path_name(file);
    if (!soname || string_equal(name, soname) || !is_release_of(name, soname))
        return file;
    return arena_printf(arena, "%.*s%s", (int)(name - file), file, identity_text(arena, soname));
}

const char *identity_of_finding(struct arena *arena, const char *root, const char *code,
                                const char *cause, const char *file, const char *subject) {
    subject = subject ? subject : "";
    return arena_printf(arena, "%s/%s %s %s", code, cause, file,
                        *subject == '/' ? identity_of_file(arena, root, subject)
                                        : identity_text(arena, subject));
}
