#include "common/path.h"
#include "probe/inputs.h"
#include "probe/inspector.h"
#include "probe/link_files.h"
#include "probe/pattern.h"
#include "probe/stages.h"
#include "probe/sysroot.h"

// RUNTIME_DIRECTORIES, then what CMake puts in a run path: the link directories and the linked
// libraries' folders, without the compiler's own.
static struct strings run_time_folders(struct job *job, const struct linkage *linkage,
                                       const struct strings *shared) {
    struct arena *arena = job->arena;
    const char *root = request_value(&job->request, "root");
    struct strings command = commands_link(arena, &linkage->commands, &(struct strings){0});
    struct strings linked = link_directories(arena, &command);
    for (size_t i = 0; i < shared->count; i++)
        strings_add(arena, &linked, path_folder(arena, shared->items[i]));
    struct strings own = request_list(&job->request, "compiler-folders");
    for (size_t i = 0; i < own.count; i++)
        own.items[i] = arena_printf(arena, "%s%s", root, own.items[i]);
    struct strings folders = request_list(&job->request, "runtime-folders");
    for (size_t i = 0; i < linked.count; i++) {
        const char *folder = linked.items[i];
        if ((!*root || sysroot_holds(arena, root, folder)) && !strings_contain(&own, folder) &&
            !pattern_matches(folder, "/stubs/?$"))
            strings_add_once(arena, &folders, folder);
    }
    return folders;
}

// The error that keeps the library from loading, or NULL. A missing library explains the others.
static const struct finding *load_problem(const struct job *job, const struct report *report) {
    const struct finding *first = NULL;
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        // A module's name matters to an import, and not to a link.
        if (finding->severity != SEVERITY_ERROR || string_equal(finding->code, "module-init"))
            continue;
        if (string_equal(finding->code, "missing-library"))
            return finding;
        if (!first && !(string_equal(finding->code, "undefined-symbol") && finding->subject &&
                        stage_allows_undefined(job, finding->subject)))
            first = finding;
    }
    return first;
}

static void check_library(struct job *job, struct load_question question,
                          const struct strings *shared, struct wanted_list symbols) {
    struct arena *arena = job->arena;
    const struct closure *closure = NULL;
    const struct report *report = job->inspector->verify(&question, &closure);
    if (closure)
        inputs_add_closure(arena, &job->watched, closure, &question.folders);
    const struct finding *problem = report ? load_problem(job, report) : NULL;

    // A library may leave it to its users to link what it calls.
    const char *root = request_value(&job->request, "root");
    for (size_t i = 0; i < shared->count; i++)
        if (!string_equal(shared->items[i], question.library) &&
            (!*root || sysroot_holds(arena, root, shared->items[i])))
            strings_add(arena, &question.preloads, shared->items[i]);
    if (problem && string_equal(problem->code, "undefined-symbol") && question.preloads.count) {
        report = job->inspector->verify(&question, NULL);
        problem = report ? load_problem(job, report) : NULL;
    }
    if (report && !problem) {
        wanted_pass_all(symbols, PROGRESS_LOADS);
        return;
    }
    bool missing = problem && string_equal(problem->code, "missing-library");
    const char *why = !problem  ? arena_printf(arena, "bridgecheck could not verify it: %s",
                                               job->inspector->refusal())
                      : missing ? arena_printf(arena, "its library needs %s, which is missing. %s",
                                               problem->subject, problem->hint)
                                : arena_printf(arena, "its library would not load: %s. Fix: %s",
                                               problem->message, problem->hint);
    wanted_fail_all(symbols, missing ? "missing-library" : "link",
                    arena_printf(arena, "present in %s, but %s", question.library,
                                 pattern_replace(arena, why, "[ \n]+", " ")));
}

void stage_load(struct job *job, const struct linkage *linkage, struct wanted_list symbols) {
    struct arena *arena = job->arena;
    const char *root = request_value(&job->request, "root");
    struct strings shared = link_files_sorted(arena, &linkage->linked, false);
    struct load_question question = {.sysroot =
                                         *root ? root : request_value(&job->request, "target-root"),
                                     .folders = run_time_folders(job, linkage, &shared),
                                     .provided = request_list(&job->request, "provided")};
    if (*root)
        strings_add(arena, &job->watched, path_join(arena, root, ".bridgecheck/host"));
    for (size_t i = 0; i < symbols.count; i++) {
        if (symbols.items[i]->progress != PROGRESS_LINKED)
            continue;
        question.library = symbols.items[i]->library;
        struct wanted_list its_own = {0};
        for (size_t other = i; other < symbols.count; other++)
            if (string_equal(symbols.items[other]->library, question.library))
                LIST_PUSH(arena, &its_own, symbols.items[other]);
        if (link_file_kind(question.library) == LINK_FILE_ARCHIVE)
            wanted_pass_all(its_own, PROGRESS_LOADS);
        else
            check_library(job, question, &shared, its_own);
    }
}
