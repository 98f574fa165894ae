#include "worker/reply.h"

#include "common/child.h"
#include "common/lines.h"
#include "job.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

void reply(const char *format, ...) {
    static FILE *out;
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *end = line; (end = strchr(end, '\n')) != NULL;)
        *end = ' ';
    // Only the format's own tabs end a field; the last field may hold more.
    const char *fields[RECORD_FIELDS];
    size_t count = 0;
    char *rest = line;
    for (const char *tab = format;
         rest && count + 1 < RECORD_FIELDS && (tab = strchr(tab, '\t')) != NULL; tab++)
        fields[count++] = strsep(&rest, "\t");
    fields[count++] = rest;
    out = out ? out : fdopen(CHILD_REPLY_FD, "w");
    if (!out)
        worker_exit();
    lines_write(out, fields, count);
    fflush(out);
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
