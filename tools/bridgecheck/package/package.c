#include "package/package.h"

#include "common/path.h"
#include "package/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

const char *package_text(struct arena *arena, const struct packed_files *files, const char *glob) {
    for (size_t i = 0; i < files->count; i++) {
        const struct content *content = files->items[i].content;
        if (content && fnmatch(glob, files->items[i].name, FNM_PATHNAME) == 0)
            return arena_copy(arena, (const char *)content->bytes, content->size);
    }
    return "";
}

static bool is_call_of_ldconfig(struct arena *arena, const char *command) {
    struct strings words = strings_words(arena, command, " \t\"',");
    size_t at = 0;
    // rpm shows a script's interpreter as "(using /sbin/ldconfig)".
    while (at < words.count && (string_among(words.items[at], "if then else do exec env ! using") ||
                                strchr(words.items[at], '=')))
        at++;
    if (at == words.count || !string_equal(path_name(words.items[at]), "ldconfig"))
        return false;
    // These options make ldconfig leave the system's cache as it is.
    while (++at < words.count)
        if (fnmatch("-@(*([vXi])[nNpVlC]*|-print-cache|-version|-help|-usage)", words.items[at],
                    FNM_EXTMATCH) == 0)
            return false;
    return true;
}

// What a line prints in quotes is no command, though it may tell the user to run one.
static const char *without_messages(struct arena *arena, const char *line) {
    struct text code = {.arena = arena};
    bool prints = false;
    for (const char *at = line; *at && *at != '#'; at++) {
        prints = string_starts(at, "echo ") || string_starts(at, "printf ") ||
                 (prints && !strchr(";&|", *at));
        const char *end = prints && strchr("\"'", *at) ? strchr(at + 1, *at) : NULL;
        if (end)
            at = end;
        else
            text_append(&code, at, 1);
    }
    return text_string(&code);
}

bool package_script_runs_ldconfig(struct arena *arena, const char *script) {
    struct strings lines = strings_words(arena, script, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *code = without_messages(arena, lines.items[i]);
        struct strings commands = strings_words(arena, code, ";&|(){}");
        for (size_t c = 0; c < commands.count; c++)
            if (is_call_of_ldconfig(arena, commands.items[c]))
                return true;
    }
    return false;
}

const char *package_name_in(struct arena *arena, enum package_kind kind, const char *file) {
    if (kind == PACKAGE_WHEEL)
        return string_replace(
            arena, string_lower(arena, arena_copy(arena, file, strcspn(file, "-"))), ".", "_");
    if (kind != PACKAGE_CONDA)
        return arena_copy(arena, file, package_stem_length(file));
    // conda's names end in -VERSION-BUILD.
    struct strings fields = strings_split(arena, file, "-");
    fields.count -= fields.count > 2 ? 2 : 0;
    return strings_join(arena, &fields, "-");
}

static const char *read_by_kind(struct unpacking *unpacking, struct span whole,
                                struct installable *package) {
    switch (package->kind) {
    case PACKAGE_DEB:
        return deb_read(unpacking, whole, package);
    case PACKAGE_RPM:
        return rpm_read(unpacking, whole, package);
    case PACKAGE_WHEEL:
        return wheel_read(unpacking, whole, package);
    case PACKAGE_CONDA:
        return conda_read(unpacking, whole, package);
    default:
        return tarball_read(unpacking, whole, package);
    }
}

static const char *read_mapped(struct arena *arena, struct span whole,
                               struct installable *package) {
    struct unpacking unpacking;
    const char *flaw = unpack_begin(arena, &unpacking);
    if (flaw)
        return flaw;
    // libarchive gives names in the locale's encoding, and drops those that it cannot express.
    setlocale(LC_CTYPE, "C.UTF-8");
    flaw = read_by_kind(&unpacking, whole, package);
    setlocale(LC_CTYPE, "C");
    fclose(unpacking.scratch);
    return flaw;
}

const char *package_read(struct store *store, struct installable *package) {
    struct arena *arena = store->arena;
    struct stat status;
    if (stat(package->path, &status) != 0)
        return arena_string(arena, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (!status.st_size)
        return unpack_damage(arena, "it is empty");
    size_t size = (size_t)status.st_size;
    int fd = open(package->path, O_RDONLY | O_CLOEXEC);
    void *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    const char *flaw = bytes == MAP_FAILED ? arena_string(arena, strerror(errno)) : NULL;
    if (!flaw) {
        // While the store lists the mapping, a file that shrinks is reported as changed.
        LIST_PUSH(arena, &store->mapped,
                  (struct mapping){package->path, bytes, size, status.st_mtim});
        flaw = read_mapped(arena, (struct span){bytes, size}, package);
        store->mapped.count--;
        munmap(bytes, size);
    }
    if (fd >= 0)
        close(fd);
    if (!package->name)
        package->name = package_name_in(arena, package->kind, path_name(package->path));
    return flaw;
}
