#include "common/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    STREAM_KEPT = 1 << 20,
    LINE_KEPT = 600,
    EXIT_POLL_MS = 20
};
// The last pipe carries the errno of a failed exec.
enum {
    PIPE_OUTPUT,
    PIPE_ERRORS,
    PIPE_REPLY,
    PIPE_START,
    PIPE_COUNT
};

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// The writing ends are moved clear of the descriptors that the child will put them on.
static bool open_pipes(struct pollfd *readers, int *writers) {
    bool opened = true;
    for (int i = 0; i < PIPE_COUNT; i++) {
        int ends[2] = {-1, -1};
        writers[i] = -1;
        if (opened && pipe2(ends, O_CLOEXEC) == 0) {
            writers[i] = fcntl(ends[1], F_DUPFD_CLOEXEC, CHILD_REPLY_FD + 1);
            close(ends[1]);
        }
        readers[i] = (struct pollfd){ends[0], POLLIN, 0};
        opened = writers[i] >= 0;
    }
    return opened;
}

static _Noreturn void become_child(const struct child_request *request, const int *writers) {
    if (!request->build_tool)
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(writers[PIPE_OUTPUT], STDOUT_FILENO);
    dup2(writers[request->build_tool ? PIPE_OUTPUT : PIPE_ERRORS], STDERR_FILENO);
    dup2(writers[PIPE_REPLY], CHILD_REPLY_FD);
    for (size_t i = 0; i < request->environment.count; i++) {
        const char *change = request->environment.items[i];
        if (strchr(change, '='))
            putenv((char *)change);
        else
            unsetenv(change);
    }
    if (!request->argv) {
        int status = request->function(request->argument);
        fflush(NULL);
        _exit(status);
    }
    if (!request->folder || chdir(request->folder) == 0)
        execvp(request->argv[0], (char *const *)request->argv);
    int error = errno;
    _exit(write(writers[PIPE_START], &error, sizeof error) < 0 ? 126 : 127);
}

static void read_stream(struct pollfd *reader, struct text *stream, bool whole) {
    char chunk[65536];
    ssize_t got = read(reader->fd, chunk, sizeof chunk);
    if (got == 0 || (got < 0 && errno != EINTR)) {
        close(reader->fd);
        reader->fd = -1;
    }
    if (got <= 0)
        return;
    if (!whole && stream->length > (size_t)2 * STREAM_KEPT) {
        memmove(stream->bytes, stream->bytes + stream->length - STREAM_KEPT, STREAM_KEPT);
        text_truncate(stream, STREAM_KEPT);
    }
    text_append(stream, chunk, (size_t)got);
}

static bool read_streams(struct pollfd *readers, struct text *const *streams, bool whole,
                         int wait_ms) {
    if (poll(readers, PIPE_COUNT, wait_ms) <= 0)
        return false;
    for (int i = 0; i < PIPE_COUNT; i++)
        if (readers[i].revents)
            read_stream(&readers[i], streams[i], whole);
    return true;
}

// Leaves the child unreaped, so that its process group cannot pass to a stranger.
static bool has_ended(pid_t child) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static void supervise(pid_t child, struct pollfd *readers, bool whole,
                      struct child_result *result) {
    struct text start = {.arena = result->reply.arena};
    struct text *const streams[] = {&result->output, &result->errors, &result->reply, &start};
    double deadline = seconds_now() + result->seconds;
    bool ended = false;
    while (!(ended = has_ended(child)) && seconds_now() < deadline)
        read_streams(readers, streams, whole, readers[PIPE_REPLY].fd < 0 ? 1 : EXIT_POLL_MS);
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    // A descendant that left the group may write for ever.
    for (int round = 0; round < 32 && read_streams(readers, streams, whole, 0);)
        round++;
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    result->end = !ended ? CHILD_TIMED_OUT : WIFSIGNALED(status) ? CHILD_SIGNALLED : CHILD_EXITED;
    result->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (start.length == sizeof result->code) {
        result->end = CHILD_NOT_STARTED;
        memcpy(&result->code, start.bytes, sizeof result->code);
    }
}

struct child_result child_run(struct arena *arena, const struct child_request *request) {
    struct text empty = {.arena = arena};
    struct child_result result = {CHILD_NOT_STARTED, 0, request->seconds, empty, empty, empty};
    struct pollfd readers[PIPE_COUNT];
    int writers[PIPE_COUNT];
    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, the exit status would be lost
    pid_t child = open_pipes(readers, writers) ? fork() : -1;
    if (child == 0)
        become_child(request, writers);
    result.code = errno;
    for (int i = 0; i < PIPE_COUNT; i++)
        if (writers[i] >= 0)
            close(writers[i]);
    if (child > 0)
        supervise(child, readers, request->whole, &result);
    for (int i = 0; i < PIPE_COUNT; i++)
        if (readers[i].fd >= 0)
            close(readers[i].fd);
    return result;
}

bool child_succeeded(const struct child_result *result) {
    return result->end == CHILD_EXITED && result->code == 0;
}

const char *child_describe(struct arena *arena, const struct child_result *result) {
    switch (result->end) {
    case CHILD_EXITED:
        return arena_printf(arena, "exited with status %d", result->code);
    case CHILD_SIGNALLED:
        return arena_printf(arena, "was killed by signal %d (%s)", result->code,
                            strsignal(result->code));
    case CHILD_TIMED_OUT:
        return arena_printf(arena, "did not finish within %g s", result->seconds);
    default:
        return arena_printf(arena, "could not be started: %s", strerror(result->code));
    }
}

const char *child_last_line(struct arena *arena, const struct text *stream) {
    const char *bytes = text_string(stream);
    size_t end = stream->length;
    while (end && (unsigned char)bytes[end - 1] <= ' ')
        end--;
    size_t start = end;
    while (start && bytes[start - 1] != '\n' && bytes[start - 1])
        start--;
    return arena_copy(arena, bytes + start, end - start > LINE_KEPT ? LINE_KEPT : end - start);
}
