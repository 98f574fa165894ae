#include "common/path.h"
#include "probe/inspector.h"
#include "probe/link_files.h"
#include "probe/pattern.h"
#include "probe/stages.h"
#include "probe/tool.h"

#include <unistd.h>

static const char *file_names(struct arena *arena, const struct strings *files) {
    struct strings names = {0};
    for (size_t i = 0; i < files->count; i++)
        strings_add(arena, &names, path_name(files->items[i]));
    return strings_join(arena, &names, " or ");
}

static struct probe look_up(struct arena *arena, const struct wanted *symbol,
                            const struct libraries *libraries) {
    struct entry *entry = ARENA_NEW(arena, struct entry, 1);
    *entry = entry_of_symbol(symbol->mangled, NULL);
    return probe_entry(arena, entry, libraries);
}

static void judge_lookup(struct arena *arena, struct wanted *symbol, const struct probe *probe,
                         const char *files) {
    if (probe->definitions.count) {
        symbol->library = probe->definitions.items[0].library.path;
        wanted_pass(symbol, PROGRESS_DEFINED);
        return;
    }
    const char *reason = probe->explanation;
    if (symbol->form == FORM_OWN && string_starts(symbol->mangled, "_ZN") &&
        string_ends(symbol->scope, arena_printf(arena, "::%s", symbol->leaf)))
        reason = arena_printf(arena,
                              "%s is not in %s as a function. As a constructor, it needs its class "
                              "in HEADERS or PRELUDE: %s",
                              symbol->name, files, reason);
    else if (string_equal(probe->miss.cause, "absent"))
        reason = arena_printf(arena, "%s is not in %s: %s", symbol->name, files, reason);
    wanted_fail(symbol, probe->miss.cause, reason);
}

static void search_shared(struct job *job, const struct strings *files,
                          struct wanted_list symbols) {
    struct arena *arena = job->arena;
    struct libraries libraries = {0};
    const struct report *report = job->inspector->open(files, &libraries);
    if (!report) {
        job->disturbed = true;
        wanted_fail_all(symbols, "link",
                        arena_printf(arena, "bridgecheck could not read the libraries: %s",
                                     job->inspector->refusal()));
        return;
    }
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        if (finding->severity == SEVERITY_ERROR) {
            wanted_fail_all(symbols, finding->cause,
                            arena_printf(arena, "%s; %s", finding->message, finding->hint));
            return;
        }
    }
    const char *names = file_names(arena, files);
    for (size_t i = 0; i < symbols.count; i++) {
        struct probe probe = look_up(arena, symbols.items[i], &libraries);
        judge_lookup(arena, symbols.items[i], &probe, names);
    }
}

// The archive's index is what the linker goes by, for LTO members too.
static void search_archive(struct job *job, const char *archive, struct wanted_list symbols) {
    const char *nm = request_value(&job->request, "nm");
    const char *words[] = {*nm == '/' ? nm : "nm", "--print-armap", "--undefined-only", archive};
    const char *index = tool_run(job, &STRINGS_OF(words), NULL).log;
    for (size_t i = 0; i < symbols.count; i++) {
        struct wanted *symbol = symbols.items[i];
        if (symbol->progress != PROGRESS_DEFINED &&
            strstr(index, arena_printf(job->arena, "\n%s in ", symbol->mangled))) {
            symbol->library = archive;
            wanted_pass(symbol, PROGRESS_DEFINED);
        }
    }
}

// The checker reads shared objects, so an archive's near misses come from one made of all of it.
static void explain_from_archive(struct job *job, const struct linkage *linkage,
                                 const char *archive, struct wanted_list symbols) {
    struct arena *arena = job->arena;
    struct wanted_list absent = {0}, copies = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (string_equal(symbols.items[i]->cause, "absent")) {
            LIST_PUSH(arena, &absent, symbols.items[i]);
            LIST_PUSH(arena, &copies, ARENA_NEW(arena, struct wanted, 1));
            *copies.items[copies.count - 1] = *symbols.items[i];
        }
    const char *words[] = {
        "-Wl,-z,undefs",   "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive", "-o",
        path_name(archive)};
    struct strings command = tool_command(arena, &linkage->commands.link, "");
    strings_add_all(arena, &command, &STRINGS_OF(words));
    if (!absent.count || tool_make(job, &command, path_name(archive)))
        return;
    const char *whole[] = {path_join(arena, job->folder, path_name(archive))};
    search_shared(job, &STRINGS_OF(whole), copies);
    for (size_t i = 0; i < absent.count; i++) {
        const struct wanted *copy = copies.items[i];
        if (copy->progress == PROGRESS_FAILED && !string_equal(copy->cause, "absent"))
            wanted_fail(absent.items[i], copy->cause,
                        string_replace(arena, copy->reason, whole[0], archive));
    }
    unlink(whole[0]);
}

void stage_define(struct job *job, const struct linkage *linkage, struct wanted_list symbols) {
    struct arena *arena = job->arena;
    if (!symbols.count)
        return;
    struct strings shared = link_files_sorted(arena, &linkage->named, false);
    struct strings archives = link_files_sorted(arena, &linkage->named, true);
    if (shared.count)
        search_shared(job, &shared, symbols);
    for (size_t i = 0; !shared.count && i < symbols.count; i++)
        wanted_fail(symbols.items[i], "absent",
                    arena_printf(arena, "%s is not in %s", symbols.items[i]->name,
                                 strings_join(arena, &archives, " or ")));
    for (size_t i = 0; i < archives.count; i++)
        search_archive(job, archives.items[i], symbols);
    for (size_t i = 0; i < archives.count; i++)
        explain_from_archive(job, linkage, archives.items[i], symbols);
}

static bool is_named_a_stub(const struct strings *stubs, const char *name) {
    for (size_t i = 0; i < stubs->count; i++) {
        const char *stub = stubs->items[i];
        if (string_equal(stub, name) || (string_starts(stub, "__") && string_equal(stub + 2, name)))
            return true;
    }
    return false;
}

void stage_fail_stubs(struct job *job, const struct linkage *linkage, struct wanted_list symbols) {
    struct arena *arena = job->arena;
    struct wanted_list of_glibc = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (pattern_matches(symbols.items[i]->library, "/lib[cm](-[0-9.]+)?\\.(a|so[.0-9]*)$"))
            LIST_PUSH(arena, &of_glibc, symbols.items[i]);
    if (!of_glibc.count)
        return;
    bool in_c = string_equal(request_value(&job->request, "language"), "C");
    const char *source = in_c ? "stubs.c" : "stubs.cpp";
    job_write(job, source, "#include <limits.h>\n");
    struct strings command = tool_command(arena, &linkage->commands.compile, "-w -E -dM");
    strings_add(arena, &command, source);
    struct tool_run run = tool_run(job, &command, NULL);
    struct strings stubs = pattern_groups(arena, run.log, "^#define __stub_([A-Za-z0-9_]+)", 1);
    for (size_t i = 0; i < of_glibc.count; i++) {
        struct wanted *symbol = of_glibc.items[i];
        if (!run.ok)
            wanted_fail(symbol, "compile",
                        arena_printf(arena,
                                     "<limits.h>, which names glibc's stubs, did not compile: %s",
                                     tool_first_error(arena, run.log)));
        else if (is_named_a_stub(&stubs, symbol->mangled))
            wanted_fail(symbol, "stub",
                        arena_printf(arena, "%s has %s only as a stub that always fails",
                                     symbol->library, symbol->mangled));
    }
}
