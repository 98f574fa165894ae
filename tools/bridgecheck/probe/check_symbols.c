// check_bridge_symbols(): its stages in order, and the memory around the costly ones.
#include "common/file.h"
#include "common/path.h"
#include "probe/inputs.h"
#include "probe/link_files.h"
#include "probe/mangle.h"
#include "probe/memory.h"
#include "probe/stages.h"
#include "probe/sysroot.h"
#include "probe/tool.h"

#include <stdlib.h>

// Returns why LIBRARIES cannot answer for any symbol, or NULL.
static const char *read_linkage(struct job *job, struct linkage *linkage) {
    struct arena *arena = job->arena;
    const struct request *request = &job->request;
    if (*request_value(request, "absent-library"))
        return arena_printf(arena, "the library %s does not exist",
                            request_value(request, "absent-library"));
    linkage->commands = commands_read(request, true);
    if (linkage->commands.problem)
        return linkage->commands.problem;
    struct strings command = commands_link(arena, &linkage->commands, &(struct strings){0});
    struct strings folders = link_search_path(request, &command);
    struct strings items = link_items(arena, &linkage->commands.libraries), real = {0};
    struct link_files files = link_resolve(request, &items, &folders);
    linkage->linked = files.libraries;
    linkage->inputs = files.scripts;
    command = commands_link(arena, &linkage->commands, &linkage->commands.compile);
    struct strings inputs = inputs_of_link(job, &command);
    strings_add_all(arena, &linkage->inputs, &inputs);
    for (size_t i = 0; i < linkage->linked.count; i++)
        strings_add(arena, &real, path_real(arena, linkage->linked.items[i]));

    items = request_list(request, "named");
    files = link_resolve(request, &items, &folders);
    const char *root = request_value(request, "root");
    for (size_t i = 0; i < files.libraries.count; i++) {
        const char *file = files.libraries.items[i];
        if (!strings_contain(&real, path_real(arena, file)))
            continue;
        if (*root && link_file_kind(file) != LINK_FILE_ARCHIVE && !sysroot_holds(arena, root, file))
            return arena_printf(
                arena, "%s lies outside SYSROOT; name the library by its path on that host", file);
        strings_add(arena, &linkage->named, file);
    }
    struct strings given = request_list(request, "libraries");
    return linkage->named.count ? NULL
                                : arena_printf(arena, "the linker finds no library for %s",
                                               strings_join(arena, &given, ", "));
}

// All that the kept stages depend on, the contents of files aside.
static const char *symbols_question(struct job *job, const struct linkage *linkage,
                                    struct wanted_list symbols) {
    struct arena *arena = job->arena;
    struct text question = {.arena = arena};
    const struct strings *lists[] = {
        &linkage->commands.compile, &linkage->commands.link, &linkage->commands.libraries,
        &linkage->linked,           &linkage->inputs,        &linkage->named};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        text_printf(&question, "%s\n\n", strings_join(arena, lists[i], "\n"));
    for (size_t i = 0; i < symbols.count; i++)
        text_printf(&question, "%s\n%s\n", symbols.items[i]->name, symbols.items[i]->type);
    text_printf(&question, "\n%s%s\n%s\n%s", tool_environment(arena),
                request_value(&job->request, "allow-undefined"),
                request_value(&job->request, "programs"), request_value(&job->request, "preamble"));
    return text_string(&question);
}

enum {
    KEPT_FIELDS = 6
};

static struct strings save_symbols(struct arena *arena, struct wanted_list symbols) {
    struct strings answer = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        const struct wanted *symbol = symbols.items[i];
        const char *fields[KEPT_FIELDS] = {arena_printf(arena, "%d", (int)symbol->form),
                                           arena_printf(arena, "%d", (int)symbol->progress),
                                           symbol->mangled,
                                           symbol->library,
                                           symbol->cause,
                                           symbol->reason};
        strings_add_all(arena, &answer, &STRINGS_OF(fields));
    }
    return answer;
}

static void restore_symbols(const struct strings *answer, struct wanted_list symbols) {
    for (size_t i = 0; i < symbols.count && (i + 1) * KEPT_FIELDS <= answer->count; i++) {
        struct wanted *symbol = symbols.items[i];
        const char *const *fields = answer->items + i * KEPT_FIELDS;
        symbol->form = (enum form)strtol(fields[0], NULL, 10);
        symbol->progress = (enum progress)strtol(fields[1], NULL, 10);
        symbol->mangled = fields[2];
        symbol->library = fields[3];
        symbol->cause = fields[4];
        symbol->reason = fields[5];
    }
}

// Compiles, looks up and links. False if the call failed as a whole: such an answer is not kept.
static bool probe_afresh(struct job *job, const struct linkage *linkage, struct wanted_list symbols,
                         struct strings *headers) {
    struct arena *arena = job->arena;
    struct compiler compiler = {.job = job,
                                .command = linkage->commands.compile,
                                .in_c = string_equal(request_value(&job->request, "language"), "C"),
                                .preamble = request_value(&job->request, "preamble")};
    const char *problem = mangle_all(&compiler, symbols);
    if (problem) {
        wanted_fail_all(symbols, "compile", problem);
        return false;
    }
    strings_add_all(arena, headers, &compiler.headers);
    stage_define(job, linkage, wanted_at(arena, symbols, PROGRESS_COMPILED));
    stage_fail_stubs(job, linkage, wanted_at(arena, symbols, PROGRESS_DEFINED));
    return stage_link(job, linkage, wanted_at(arena, symbols, PROGRESS_DEFINED));
}

static void probe_or_recall(struct job *job, const struct linkage *linkage,
                            struct wanted_list symbols) {
    struct arena *arena = job->arena;
    const char *question = symbols_question(job, linkage, symbols);
    struct memory memory = {.header_folders =
                                inputs_header_folders(arena, &linkage->commands.compile)};
    if (memory_recall(job, question, &memory)) {
        restore_symbols(&memory.answer, symbols);
    } else {
        memory.files = request_list(&job->request, "programs");
        strings_add_all(arena, &memory.files, &linkage->linked);
        for (size_t i = 0; i < linkage->inputs.count; i++)
            strings_add_once(arena, &memory.files, linkage->inputs.items[i]);
        file_make_folder(arena, job->folder);
        inputs_add_members(job, &memory.files);
        if (probe_afresh(job, linkage, symbols, &memory.files) &&
            !inputs_hide_headers(&linkage->commands.compile)) {
            memory.answer = save_symbols(arena, symbols);
            memory_keep(job, question, &memory);
        }
    }
    strings_add_all(arena, &job->watched, &memory.files);
}

static void answer_for_symbol(struct job *job, const struct wanted *symbol) {
    bool holds = symbol->progress == PROGRESS_LOADS;
    const char *variable = symbol->variable;
    job_announce(job, "Looking for %s (%s) - %s%s", symbol->name, variable,
                 holds ? "found" : "no: ", symbol->reason);
    job_return(job, variable, "", holds ? "TRUE" : "FALSE");
    job_return(job, variable, "_SYMBOL", symbol->mangled);
    job_return(job, variable, "_LIBRARY", holds ? symbol->library : "");
    job_return(job, variable, "_IN_HEADERS", symbol->form == FORM_OWN ? "FALSE" : "TRUE");
    job_return(job, variable, "_CAUSE", symbol->cause);
    job_return(job, variable, "_REASON", symbol->reason);
}

void job_check_symbols(struct job *job) {
    job->folder = job_path(job, "symbols");
    struct wanted_list symbols = wanted_read(job);
    if (job->refusal)
        return;
    struct strings named = request_list(&job->request, "named");
    for (size_t i = 0; i < named.count; i++)
        if (*named.items[i] == '/')
            strings_add(job->arena, &job->watched, named.items[i]);

    struct linkage linkage = {0};
    const char *problem = read_linkage(job, &linkage);
    if (problem) {
        wanted_fail_all(symbols, "missing-library", problem);
    } else {
        probe_or_recall(job, &linkage, symbols);
        stage_load(job, &linkage, wanted_at(job->arena, symbols, PROGRESS_LINKED));
    }
    for (size_t i = 0; i < symbols.count; i++)
        answer_for_symbol(job, symbols.items[i]);
}
