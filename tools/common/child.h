// Runs foreign code in a child process with a time limit.
#ifndef COMMON_CHILD_H
#define COMMON_CHILD_H

#include "common/text.h"

// The child writes its answer to this descriptor, so that what it prints cannot spoil it.
enum {
    CHILD_REPLY_FD = 3
};

struct child_request {
    // NULL-terminated. argv[0] is looked up on PATH unless it holds a slash.
    const char *const *argv;
    // Used when argv is NULL: runs in a forked copy of this process, and gives the exit status.
    int (*function)(void *argument);
    void *argument;
    // Changes to the environment: "NAME=value" sets, a bare "NAME" removes.
    struct strings environment;
    const char *folder; // its working directory; NULL for ours
    double seconds;
    bool whole; // all that it prints is kept
    // For compilers. It stays in our process group, so that Ctrl-C reaches what it starts, and its
    // errors go to `output`, in their order.
    bool build_tool;
};

enum child_end {
    CHILD_EXITED,      // `code` is the exit status
    CHILD_SIGNALLED,   // `code` is the signal
    CHILD_TIMED_OUT,   // it was killed
    CHILD_NOT_STARTED, // `code` is the errno
};

struct child_result {
    enum child_end end;
    int code;
    double seconds; // the limit that it ran under
    // Standard output, standard error and CHILD_REPLY_FD. Of each, at least the last MiB is kept.
    struct text output, errors, reply;
};

// Standard input is empty. Whatever the child leaves running in its process group is killed.
struct child_result child_run(struct arena *arena, const struct child_request *request);
bool child_succeeded(const struct child_result *result);
// "exited with status 3", "was killed by signal 11 (Segmentation fault)", and so on.
const char *child_describe(struct arena *arena, const struct child_result *result);
// The last line that is not blank, cut to a length fit for a message; "" if there is none.
const char *child_last_line(struct arena *arena, const struct text *stream);

#endif
