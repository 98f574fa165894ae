#include "probe/link_files.h"
#include "probe/pattern.h"
#include "probe/stages.h"
#include "probe/tool.h"

#include <fnmatch.h>

bool stage_allows_undefined(const struct job *job, const char *symbol) {
    struct strings globs = request_list(&job->request, "allow-undefined");
    for (size_t i = 0; i < globs.count; i++)
        if (fnmatch(globs.items[i], symbol, 0) == 0)
            return true;
    return false;
}

// Defines those of a failed link's undefined symbols that are allowed. False if none is new.
static bool add_excuses(struct job *job, const char *log, struct strings *command) {
    struct strings undefined =
        pattern_groups(job->arena, log, "undefined (reference to .|symbol: )([A-Za-z0-9_]+)", 2);
    size_t before = command->count;
    for (size_t i = 0; i < undefined.count; i++)
        if (stage_allows_undefined(job, undefined.items[i]))
            strings_add_once(
                job->arena, command,
                arena_printf(job->arena, "-Wl,--defsym,%s=ixbridge_probes", undefined.items[i]));
    return command->count > before;
}

// Returns the errors, or NULL. The input is assembly, which no optimiser can drop and which needs
// no second compile.
static const char *link_together(struct job *job, const struct linkage *linkage,
                                 struct wanted_list symbols) {
    struct text code = {.arena = job->arena};
    text_add(&code, ".data\n.balign 8\n.globl ixbridge_probes\nixbridge_probes:\n");
    for (size_t i = 0; i < symbols.count; i++)
        text_printf(&code, ".dc.a %s\n", symbols.items[i]->mangled);
    text_add(&code, ".section .note.GNU-stack,\"\",%progbits\n");
    const char *inputs[] = {"references.s"};
    job_write(job, inputs[0], text_string(&code));
    struct strings command = commands_link(job->arena, &linkage->commands, &STRINGS_OF(inputs));
    command = tool_command(job->arena, &command, "-w -Wl,--no-gc-sections -Wl,-z,defs -o probe.so");
    const char *errors = NULL;
    do
        errors = tool_make(job, &command, "probe.so");
    while (errors && add_excuses(job, errors, &command));
    return errors;
}

// Links the symbols together; if that fails, halves them until each failure stands alone.
static void link_or_halve(struct job *job, const struct linkage *linkage,
                          struct wanted_list symbols) {
    const char *errors = link_together(job, linkage, symbols);
    if (!errors) {
        wanted_pass_all(symbols, PROGRESS_LINKED);
    } else if (symbols.count > 1) {
        link_or_halve(job, linkage, wanted_part(symbols, 0, symbols.count / 2));
        link_or_halve(job, linkage, wanted_part(symbols, symbols.count / 2, symbols.count));
    } else if (strstr(errors, "TLS")) {
        wanted_refuse(job, symbols.items[0],
                      "it is thread-local data, which has no fixed address.");
    } else {
        wanted_fail_all(symbols, "link",
                        arena_printf(job->arena, "present in %s, but it did not link: %s",
                                     symbols.items[0]->library,
                                     tool_first_error(job->arena, errors)));
    }
}

bool stage_link(struct job *job, const struct linkage *linkage, struct wanted_list symbols) {
    if (!symbols.count)
        return true;
    if (!link_together(job, linkage, symbols)) {
        wanted_pass_all(symbols, PROGRESS_LINKED);
    } else {
        const char *errors = link_together(job, linkage, (struct wanted_list){0});
        if (errors) {
            wanted_fail_all(symbols, "link",
                            arena_printf(job->arena, "the libraries or flags did not link: %s",
                                         tool_first_error(job->arena, errors)));
            return false;
        }
        link_or_halve(job, linkage, symbols);
    }
    // With archives in the wrong order, one symbol can pull in the member that another needs.
    struct strings archives = link_files_sorted(job->arena, &linkage->linked, true);
    for (size_t i = 0; archives.count > 1 && i < symbols.count; i++)
        if (symbols.items[i]->progress == PROGRESS_LINKED &&
            strings_contain(&archives, symbols.items[i]->library))
            link_or_halve(job, linkage, wanted_part(symbols, i, i + 1));
    return true;
}
