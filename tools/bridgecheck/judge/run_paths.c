// Run paths and needed names that work here and now, but not elsewhere or not safely.
#include "judge/checks.h"

#include "common/path.h"
#include "names/lore.h"
#include "read/symbol.h"
#include "resolve/host_record.h"

#include <sys/stat.h>

enum {
    STUB_FEWEST_FUNCTIONS = 16,
    STUB_LARGEST_FUNCTION = 64 // bytes
};

static bool is_in_stubs(struct arena *arena, const char *folder) {
    struct strings parts = strings_split(arena, folder, "/");
    while (parts.count &&
           string_among(arena_printf(arena, "%s/", parts.items[parts.count - 1]), "/ ./"))
        parts.count--;
    return parts.count && string_among(parts.items[parts.count - 1], "stubs stub");
}

static bool starts_at_origin(const char *entry) {
    return string_starts(entry, "$ORIGIN") || string_starts(entry, "${ORIGIN}");
}

// An entry that starts at $ORIGIN moves with the file, wherever the file is staged.
static const char *forbidden_folder_of(struct arena *arena, const char *entry,
                                       const struct strings *forbidden) {
    const char *real = *entry == '/' ? path_real(arena, entry) : NULL;
    for (size_t i = 0; *entry == '/' && i < forbidden->count; i++) {
        const char *folder = forbidden->items[i], *real_folder = path_real(arena, folder);
        if (path_within(path_normal(arena, entry), path_normal(arena, folder)) ||
            (real_folder && path_within(real ? real : entry, real_folder)))
            return folder;
    }
    return NULL;
}

static bool anyone_may_write(const struct search *search, const char *folder) {
    if (search->store->snapshot)
        return host_record_is_writable(search->store, folder);
    struct stat status;
    const char *path = store_confine(search->store, store_rooted(search->store, folder));
    return path && stat(path, &status) == 0 && (status.st_mode & S_IWOTH);
}

// The cause is NULL for a harmless entry.
static struct finding judge_entry(const struct search *search, const char *entry,
                                  const struct strings *forbidden) {
    struct arena *arena = search->arena;
    const char *folder = forbidden_folder_of(arena, entry, forbidden);
    if (forbidden->count && is_in_stubs(arena, entry))
        return (struct finding){.cause = "stubs",
                                .message = "is a folder of link-time stubs",
                                .hint = "link against stubs with -L alone, never with -rpath"};
    if (folder)
        return (struct finding){
            .cause = "forbidden",
            .message = arena_printf(arena, "lies in %s, which is forbidden", folder),
            .hint = "set the installed run path to installed folders, or to ones under $ORIGIN"};
    if (*entry != '/' && !starts_at_origin(entry))
        return (struct finding){
            .severity = SEVERITY_WARNING,
            .cause = *entry ? "relative" : "empty",
            .message = "makes the loader search the working directory",
            .hint = *entry ? "start it with $ORIGIN, quoted against the shell and make"
                           : "remove the stray colon, which an empty variable often leaves"};
    if (*entry == '/' && anyone_may_write(search, entry))
        return (struct finding){.severity = SEVERITY_WARNING,
                                .cause = "writable",
                                .message = "is a folder that every user may write to",
                                .hint =
                                    "keep libraries in a folder that only their owner can change"};
    return (struct finding){0};
}

static void check_run_path(struct report *report, const struct search *search,
                           struct library library, const struct strings *forbidden) {
    const char *list = library.object->runpath ? library.object->runpath : library.object->rpath;
    struct strings entries =
        list && *list ? strings_split(search->arena, list, ":") : (struct strings){0};
    for (size_t i = 0; i < entries.count; i++) {
        struct finding finding = judge_entry(search, entries.items[i], forbidden);
        if (!finding.cause)
            continue;
        finding.code = "unsafe-rpath";
        finding.file = library.path;
        finding.subject = entries.items[i];
        finding.message = arena_printf(search->arena, "the run path entry '%s' %s",
                                       entries.items[i], finding.message);
        report_add(report, &finding);
    }
}

static void check_needed_path(struct report *report, struct arena *arena, const struct need *need,
                              const struct strings *forbidden) {
    if (!strchr(need->name, '/') || starts_at_origin(need->name))
        return;
    const char *folder = forbidden_folder_of(arena, need->name, forbidden);
    report_add(report,
               &(struct finding){
                   .severity = folder ? SEVERITY_ERROR : SEVERITY_WARNING,
                   .code = "absolute-needed",
                   .cause = folder               ? "forbidden"
                            : *need->name == '/' ? "absolute"
                                                 : "relative",
                   .file = need->by->library.path,
                   .subject = need->name,
                   .message = arena_printf(arena, "it needs %s by path, so no other copy will do",
                                           need->name),
                   .hint = arena_printf(arena,
                                        "link with -L and -l:%s and set a run path, or give "
                                        "that library a SONAME",
                                        path_name(need->name)),
               });
}

// Each function of a vendor's stub returns an error code, at most after printing a line. No real
// driver gets by without calling anything.
static bool has_shape_of_stub(const struct object *object) {
    size_t functions = 0;
    if (!object->soname || object->needed.count > 1)
        return false;
    for (uint32_t s = 1; s < object->symbol_count; s++) {
        const Elf64_Sym *symbol = &object->symbols[s];
        bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
        if (symbol_is_import(object, s)
                ? ELF64_ST_BIND(symbol->st_info) != STB_WEAK &&
                      !string_among(symbol_name(object, s), "puts printf fprintf fwrite stderr")
                : is_function && symbol->st_size > STUB_LARGEST_FUNCTION)
            return false;
        functions += is_function;
    }
    return functions >= STUB_FEWEST_FUNCTIONS && lore_library_has(object->soname, LORE_CLOSED);
}

static void check_stub(struct report *report, const struct search *search,
                       const struct loaded *loaded) {
    // Most links stay within their folder, and following each in full would cost a tenth of a run.
    const char *target = store_link(search->store, loaded->library.path);
    bool leaves_folder = target && strchr(target, '/');
    const char *real = leaves_folder ? store_real_path(search->store, loaded->library.path) : NULL;
    bool in_stubs = is_in_stubs(search->arena, loaded->origin) ||
                    (real && is_in_stubs(search->arena, path_folder(search->arena, real)));
    if (!in_stubs && !has_shape_of_stub(loaded->library.object))
        return;
    report_add(report,
               &(struct finding){
                   .severity = SEVERITY_WARNING,
                   .code = "stub-library",
                   .cause = search_rule_name(loaded->place.rule),
                   .file = loaded->place.owner ? loaded->place.owner : loaded->loader->library.path,
                   .subject = loaded->library.path,
                   .message = arena_printf(search->arena,
                                           "%s is a link-time stub: it loads, but does nothing",
                                           loaded->library.path),
                   .hint = in_stubs ? "take the stubs folder off the run path and LD_LIBRARY_PATH"
                                    : "remove this copy, so that the host's own library is found",
               });
}

void check_run_paths(struct report *report, const struct closure *closure,
                     const struct strings *forbidden_folders) {
    const struct search *search = &closure->search;
    for (size_t i = 0; i < closure->objects.count; i++) {
        const struct loaded *loaded = closure->objects.items[i];
        if (!closure_serves_target(closure, loaded))
            continue;
        const struct strings *forbidden =
            loaded == closure->target ? forbidden_folders : &(struct strings){0};
        check_run_path(report, search, loaded->library, forbidden);
        for (size_t n = 0; n < loaded->needs.count; n++)
            check_needed_path(report, search->arena, &loaded->needs.items[n], forbidden);
        if (loaded->loader)
            check_stub(report, search, loaded);
    }
}
