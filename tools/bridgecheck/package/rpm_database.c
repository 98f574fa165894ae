#include "package/rpm_database.h"

#include "common/child.h"
#include "common/path.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    RPM_SECONDS = 60,
    RPM_LONGEST_ANSWER = 1 << 20 // child_run may drop the start of a longer one
};

// rpm makes a database where it finds none, so it is run only on one that is there.
static const char *find_rpm_database(const struct store *store) {
    static const char *const files[] = {"rpmdb.sqlite", "Packages", "Packages.db"};
    struct arena *arena = store->arena;
    const char *home = getenv("HOME");
    // Debian's rpm keeps it in the user's home.
    const char *folders[] = {"/usr/lib/sysimage/rpm", "/var/lib/rpm",
                             path_join(arena, home && *home == '/' ? home : "/root", ".rpmdb")};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = store_real_path(store, store_rooted(store, folders[i]));
        for (size_t f = 0; folder && f < COUNT_OF(files); f++)
            if (access(path_join(arena, folder, files[f]), F_OK) == 0)
                return folder;
    }
    return NULL;
}

struct strings rpm_database_query(const struct store *store, const struct strings *options,
                                  const struct strings *words, const char **failure) {
    struct arena *arena = store->arena;
    const char *database = words->count ? find_rpm_database(store) : NULL;
    if (!database)
        return (struct strings){0};
    struct strings argv = strings_words(arena, "rpm -q --dbpath", " ");
    strings_add(arena, &argv, database);
    for (size_t i = 0; i < options->count; i++)
        strings_add(arena, &argv, options->items[i]);
    strings_add(arena, &argv, "--");
    for (size_t i = 0; i < words->count; i++)
        strings_add(arena, &argv, words->items[i]);
    strings_add(arena, &argv, NULL);
    struct child_result result = child_run(
        arena, &(struct child_request){.argv = argv.items,
                                       .environment = strings_words(arena, "LC_ALL=C", " "),
                                       .seconds = RPM_SECONDS});
    // The status only counts the words that rpm found nothing for.
    if (result.end != CHILD_EXITED || strstr(text_string(&result.errors), "cannot open"))
        *failure = arena_printf(arena, "%s cannot be read: rpm %s", database,
                                child_describe(arena, &result));
    if (result.output.length >= RPM_LONGEST_ANSWER)
        *failure = arena_printf(arena, "%s lists more than 1 MiB of its files", database);
    return strings_words(arena, text_string(&result.output), "\n");
}

static bool has_file_under(struct arena *arena, const struct installable *package,
                           const char *list) {
    struct strings prefixes = strings_words(arena, list, ", ");
    for (size_t p = 0; p < prefixes.count; p++)
        for (size_t i = 0; i < package->files.count; i++)
            if (string_starts(package->files.items[i].name, prefixes.items[p] + 1))
                return true;
    return false;
}

// rpm shows a trigger as "filetriggerin scriptlet (using X) -- /lib, /usr/lib" and then its script.
bool rpm_database_runs_ldconfig(const struct store *store, const struct installable *package) {
    struct arena *arena = store->arena;
    const char *failure = NULL;
    struct strings options = strings_words(arena, "--filetriggers", " ");
    struct strings names = strings_words(arena, "glibc glibc-common", " ");
    struct strings lines = rpm_database_query(store, &options, &names, &failure);
    bool fires = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *list = strstr(line, ") -- ");
        if (list && strstr(line, " scriptlet "))
            fires = strstr(line, "filetriggerin ") &&
                    has_file_under(arena, package, list + strlen(") -- "));
        if (fires && package_script_runs_ldconfig(arena, line))
            return true;
    }
    return false;
}
