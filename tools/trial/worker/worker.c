#include "worker/api.h"
#include "worker/jobs.h"
#include "worker/reply.h"

#include <stdio.h>
#include <unistd.h>

static void reply_exhaustion(void) {
    reply("fatal\tthe host has too little memory for these shapes");
    worker_exit();
}

int ixbridge_trial_worker(int argc, char **argv) {
    static struct arena arena;
    struct job job;
    if (!job_from_arguments(&arena, &job, argc, argv)) {
        fputs("ixbridge-trial: " WORKER_FLAG " is for the trial's own use\n", stderr);
        _exit(2);
    }
    arena_on_exhaustion(reply_exhaustion);
    limit_time(SETUP_SECONDS);
    const char *problem = api_load(job.library, job.libpython);
    if (problem)
        reply("fatal\t%s", problem);
    if (string_equal(job.kind, "clocks"))
        job_clocks();
    else if (problem)
        worker_exit();
    else if (string_equal(job.kind, "describe"))
        job_describe();
    else if (string_equal(job.kind, "check"))
        job_check(&job);
    else
        job_time(&job);
    reply("finished");
    worker_exit();
}
