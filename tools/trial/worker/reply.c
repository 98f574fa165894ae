#include "worker/reply.h"

#include "common/child.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

void reply(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line - 1, format, arguments);
    va_end(arguments);
    for (char *end = line; (end = strchr(end, '\n')) != NULL;)
        *end = ' ';
    dprintf(CHILD_REPLY_FD, "%s\n", line);
}

void limit_time(double seconds) {
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &alarm, NULL);
    signal(SIGALRM, SIG_DFL);
    time_t whole = (time_t)seconds;
    struct itimerval timer = {.it_value = {whole, (suseconds_t)((seconds - (double)whole) * 1e6)}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

void worker_exit(void) {
    fflush(NULL);
    _exit(0);
}
