// One call of a CMake command: its request, the tools that it runs, and the code that answers it.
#ifndef PROBE_JOB_H
#define PROBE_JOB_H

#include "probe/request.h"

struct inspector;

struct job {
    struct arena *arena;
    struct request request;
    const struct inspector *inspector;
    const char *folder; // where tools run, and where job_write() writes
    // A tool was killed or starved, so its failure says nothing of the question.
    bool disturbed;
    // Why the call can have no answer, which stops configure. From then on, every tool fails unrun.
    const char *refusal;
    struct strings watched; // the next build probes again if one of these paths changes
    struct text answer;     // CMake code, which the command includes
};

// The first refusal stands.
void job_refuse(struct job *job, const char *format, ...) PRINTF_LIKE(2, 3);
// A path in CMakeFiles/ixbridge of the build folder.
const char *job_path(const struct job *job, const char *name);
// A path as the calling CMakeLists.txt means it.
const char *job_source_path(const struct job *job, const char *path);
void job_write(struct job *job, const char *name, const char *text);

// These add to the answer. The first sets a variable of the command's caller.
void job_return(struct job *job, const char *variable, const char *suffix, const char *value);
void job_set(struct job *job, const char *variable, const char *value);
// A status line, unless the call is quiet.
void job_announce(struct job *job, const char *format, ...) PRINTF_LIKE(2, 3);
// Sets `watched`. Refuses a file that a CMake list cannot hold, since its change would go unseen.
void job_set_watched(struct job *job);

// The steps that the modules ask for.
void job_check_symbols(struct job *job);
void job_check_variants(struct job *job);
void job_place_in_sysroot(struct job *job);

#endif
