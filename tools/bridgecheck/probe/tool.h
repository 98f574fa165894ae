// Runs compilers and linkers, and reads what they say.
#ifndef PROBE_TOOL_H
#define PROBE_TOOL_H

#include "probe/job.h"

struct tool_run {
    bool ok;
    const char *log; // its output and errors, in English; never blank if it failed
};

// Runs the command in the job's folder. `environment` is as a child_request's, and may be NULL.
struct tool_run tool_run(struct job *job, const struct strings *command,
                         const struct strings *environment);
// NULL if the command succeeded and wrote that file of the job's folder; else its errors.
const char *tool_make(struct job *job, const struct strings *command, const char *file);
// The command and then the further words, which spaces part.
struct strings tool_command(struct arena *arena, const struct strings *command, const char *words);
// The line of a log that says why the tool failed.
const char *tool_first_error(struct arena *arena, const char *log);
// The absolute paths in the text of a Make rule that a compiler wrote.
struct strings tool_headers_read(struct arena *arena, const char *rule);
// The variables of the environment that change what a compiler finds, with their values.
const char *tool_environment(struct arena *arena);

#endif
