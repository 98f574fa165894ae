#include "probe/tool.h"

#include "common/child.h"
#include "common/path.h"
#include "probe/pattern.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SHELL_SIGNAL_STATUS = 128 // a shell adds the signal that killed its command to this
};

static const char signs_of_disturbance[] =
    "Killed|Terminated|signal terminated|(with|to) signal|Segmentation fault|"
    "internal compiler error|No space left|Disk quota|File too large|[Oo]ut of memory|"
    "memory exhausted|Cannot allocate|Resource temporarily|Input/output error";

struct tool_run tool_run(struct job *job, const struct strings *command,
                         const struct strings *environment) {
    if (job->refusal)
        return (struct tool_run){false, job->refusal};
    struct arena *arena = job->arena;
    struct strings argv = tool_command(arena, command, ""), changes = {0};
    strings_add(arena, &argv, NULL);
    strings_add(arena, &changes, "LC_ALL=C");
    if (environment)
        strings_add_all(arena, &changes, environment);
    struct child_result result = child_run(arena, &(struct child_request){.argv = argv.items,
                                                                          .environment = changes,
                                                                          .folder = job->folder,
                                                                          .seconds = INFINITY,
                                                                          .whole = true,
                                                                          .build_tool = true});
    struct tool_run run = {child_succeeded(&result), text_string(&result.output)};
    if (run.ok)
        return run;
    job->disturbed |= result.end != CHILD_EXITED || result.code >= SHELL_SIGNAL_STATUS ||
                      pattern_matches(run.log, signs_of_disturbance);
    if (!*string_trim(arena, run.log))
        run.log = arena_printf(arena, "%s %s", argv.items[0], child_describe(arena, &result));
    return run;
}

const char *tool_make(struct job *job, const struct strings *command, const char *file) {
    const char *path = path_join(job->arena, job->folder, file);
    unlink(path);
    struct tool_run run = tool_run(job, command, NULL);
    if (!run.ok)
        return run.log;
    return access(path, F_OK) == 0
               ? NULL
               : arena_printf(job->arena, "error: %s reported success and wrote no file",
                              command->items[0]);
}

struct strings tool_command(struct arena *arena, const struct strings *command, const char *words) {
    struct strings all = {0}, further = strings_words(arena, words, " ");
    strings_add_all(arena, &all, command);
    strings_add_all(arena, &all, &further);
    return all;
}

const char *tool_first_error(struct arena *arena, const char *log) {
    // The driver's last word only says that the linker failed.
    static const char echo[] = "(collect2|clang[^ :]*): error: (ld returned|linker command)";
    static const char cause[] =
        "[Ee]rror( #[0-9A-Z-]+)? ?:|ERROR|fatal *:|undefined reference|cannot find";
    struct strings lines =
        strings_words(arena, pattern_replace(arena, log, "\033\\[[0-9;]*[mK]", ""), "\n");
    for (size_t i = 0; i < lines.count; i++)
        if (pattern_matches(lines.items[i], cause) && !pattern_matches(lines.items[i], echo))
            return string_trim(arena, lines.items[i]);
    return lines.count ? string_trim(arena, lines.items[0]) : "";
}

struct strings tool_headers_read(struct arena *arena, const char *rule) {
    struct strings paths = {0};
    for (const char *at = rule; *at; at += *at != '\0') {
        struct text word = {.arena = arena};
        for (; *at && !strchr(" \n", *at) && !string_starts(at, "\\\n"); at++) {
            at += string_starts(at, "\\ ") || string_starts(at, "\\#") || string_starts(at, "$$");
            text_append(&word, at, 1);
        }
        if (*text_string(&word) == '/' && !string_ends(text_string(&word), ":"))
            strings_add(arena, &paths, text_string(&word));
    }
    return paths;
}

const char *tool_environment(struct arena *arena) {
    static const char *const names[] = {"CPATH",        "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                        "LIBRARY_PATH", "COMPILER_PATH",  "GCC_EXEC_PREFIX"};
    struct text text = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        text_printf(&text, "%s=%s\n", names[i], value ? value : "");
    }
    return text_string(&text);
}
