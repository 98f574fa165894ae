#include "names/quarantine.h"

#include "names/demangle.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// After this many dead workers a file is taken to be hostile, and doubtful names stay mangled.
enum {
    WORKER_CPU_MICROSECONDS = 100000,
    MAX_WORKER_DEATHS = 8
};

static struct {
    pid_t process;
    int socket, deaths;
    char message[DEMANGLE_MAX_RESULT + 1];
} worker;

static _Noreturn void serve(int socket, char *(*function)(const char *)) {
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGPROF, SIG_DFL);
    while (recv(socket, worker.message, sizeof worker.message, 0) > 0) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {0, WORKER_CPU_MICROSECONDS}}, NULL);
        char *result = function(worker.message);
        const char *reply = result && strlen(result) <= DEMANGLE_MAX_RESULT ? result : "";
        send(socket, reply, strlen(reply) + 1, MSG_NOSIGNAL);
        free(result);
    }
    _exit(0);
}

static bool start_worker(char *(*function)(const char *)) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        serve(ends[1], function);
    }
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return false;
    }
    worker.process = process;
    worker.socket = ends[0];
    return true;
}

const char *quarantine_call(struct arena *arena, char *(*function)(const char *),
                            const char *name) {
    if (worker.deaths >= MAX_WORKER_DEATHS || (!worker.process && !start_worker(function)))
        return NULL;
    if (send(worker.socket, name, strlen(name) + 1, MSG_NOSIGNAL) > 0 &&
        recv(worker.socket, worker.message, sizeof worker.message, 0) > 0)
        return *worker.message ? arena_string(arena, worker.message) : NULL;
    close(worker.socket);
    kill(worker.process, SIGKILL);
    waitpid(worker.process, NULL, 0);
    worker.process = 0;
    worker.deaths++;
    return NULL;
}
