#include "common/file.h"
#include "common/path.h"
#include "probe/inputs.h"
#include "probe/link_files.h"
#include "probe/memory.h"
#include "probe/pattern.h"
#include "probe/tool.h"
#include "probe/variants.h"

#include <sys/stat.h>
#include <unistd.h>

// The program and the files that the commands name.
static struct strings inputs_of_commands(struct job *job, const struct strings *commands) {
    struct arena *arena = job->arena;
    const char *program = commands->items[0];
    program = *program == '/' ? program : path_of_program(arena, program);
    struct strings inputs = inputs_of_link(job, commands);
    if (program)
        strings_add(arena, &inputs, program);
    for (size_t i = 0; i < commands->count; i++)
        if (*commands->items[i] == '/' && link_locate(arena, commands->items[i], NULL))
            strings_add_once(arena, &inputs, commands->items[i]);
    return inputs;
}

// Returns the log of the command that failed, or NULL.
static const char *run_commands(struct job *job, const struct strings *commands,
                                const char *output) {
    // gcc and clang each list the headers that they read when asked through the environment, which
    // also works behind a wrapper and costs another compiler nothing. ccache 4.7 answers the first
    // variable by exiting 0 with nothing compiled.
    const char *environment[] = {"SUNPRO_DEPENDENCIES=gcc.d", "CCACHE_DISABLE=1",
                                 "CC_PRINT_HEADERS=1", "CC_PRINT_HEADERS_FILE=clang.txt"};
    struct strings command = {0};
    for (size_t i = 0; i < commands->count; i++) {
        bool parts = string_equal(commands->items[i], VARIANT_THEN);
        if (!parts)
            strings_add(job->arena, &command,
                        string_replace(job->arena, commands->items[i], "<OUTPUT>", output));
        if (!command.count || (!parts && i + 1 < commands->count))
            continue;
        struct tool_run run = tool_run(job, &command, &STRINGS_OF(environment));
        if (!run.ok)
            return run.log;
        command = (struct strings){0};
    }
    struct stat status;
    return stat(output, &status) == 0 && status.st_size
               ? NULL
               : arena_printf(job->arena, "%s exited 0 and wrote nothing", commands->items[0]);
}

static struct strings headers_listed(struct job *job) {
    struct arena *arena = job->arena;
    struct strings written = {0};
    struct text rules = {.arena = arena};
    path_list(arena, job->folder, &written);
    // With -MD among the options, gcc writes a file of its own in place of gcc.d.
    for (size_t i = 0; i < written.count; i++) {
        const char *path = path_join(arena, job->folder, written.items[i]);
        const char *rule = string_ends(path, ".d") ? file_read(arena, path, NULL) : NULL;
        text_add(&rules, rule ? rule : "");
    }
    const char *by_clang = file_read(arena, path_join(arena, job->folder, "clang.txt"), NULL);
    struct strings headers = tool_headers_read(arena, text_string(&rules));
    struct strings lines = strings_words(arena, by_clang ? by_clang : "", "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] == '/')
            strings_add_once(arena, &headers, lines.items[i]);
    return headers;
}

// The memory's answer is empty if it built, and else holds the reason.
static void build_afresh(struct job *job, const struct strings *commands, const char *output,
                         struct memory *memory) {
    struct arena *arena = job->arena;
    struct strings left = {0};
    file_make_folder(arena, job->folder);
    path_list(arena, job->folder, &left);
    for (size_t i = 0; i < left.count; i++)
        unlink(path_join(arena, job->folder, left.items[i]));

    inputs_add_members(job, &memory->files);
    inputs_add_needed(job, &memory->files, commands);
    job->disturbed |= inputs_hide_headers(commands);
    const char *log = run_commands(job, commands, output);
    struct strings headers = headers_listed(job);
    strings_add_all(arena, &memory->files, &headers);
    if (!log)
        return;
    const char *reason = tool_first_error(arena, log);
    strings_add(arena, &memory->answer, *reason ? reason : "it failed, and gave no reason");
    const char *header = pattern_group(arena, reason, "^(/[^:]+):[0-9]+:", 1);
    if (header)
        strings_add(arena, &memory->files, header);
    // No stamp can tell when a missing file has been installed.
    job->disturbed |= pattern_matches(reason, "No such file|not found|cannot find|unable to find");
}

const char *variant_build(struct job *job, const struct strings *commands,
                          const struct strings *depends, const char **built) {
    struct arena *arena = job->arena;
    struct memory memory = {.files = inputs_of_commands(job, commands),
                            .header_folders = inputs_header_folders(arena, commands)};
    strings_add_all(arena, &memory.files, depends);
    const char *question =
        arena_printf(arena, "%s\n\n%s\n\n%s", strings_join(arena, commands, "\n"),
                     strings_join(arena, &memory.files, "\n"), tool_environment(arena));
    job->folder = path_join(arena, job_path(job, "variants"), memory_name(arena, question));
    *built = path_join(arena, job->folder, "variant.out");
    if (!memory_recall(job, question, &memory)) {
        job->disturbed = false;
        build_afresh(job, commands, *built, &memory);
        strings_add(arena, &memory.files, *built);
        memory_keep(job, question, &memory);
    }
    for (size_t i = 0; i < memory.files.count; i++)
        if (!string_equal(memory.files.items[i], *built))
            strings_add(arena, &job->watched, memory.files.items[i]);
    return memory.answer.count ? memory.answer.items[0] : NULL;
}
