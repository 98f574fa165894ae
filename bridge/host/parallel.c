#include "host/parallel.h"

#include <stdlib.h>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

enum {
    LINE_FLOATS = 16,          /* one cache line, which threads must not share */
    ELEMENTS_A_THREAD = 32768, /* less than this does not repay waking a thread */
};

#ifdef _OPENMP
/* libgomp's threads do not survive fork, and a child that waits for them hangs. */
static bool is_forked;

static void note_fork(void) {
    is_forked = true;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

static int thread_count(const struct parallel_work *work) {
    double worthwhile = (double)work->items * (double)work->cost / ELEMENTS_A_THREAD;
    if (worthwhile < 2 || is_forked)
        return 1;
    int64_t count = omp_get_max_threads();
    count = work->items < count ? work->items : count;
    return worthwhile < (double)count ? (int)worthwhile : (int)count;
}

static void run_threads(const struct parallel_work *work, int threads, float *spare,
                        int64_t pitch) {
#pragma omp parallel num_threads(threads)
    {
        float *own = spare + omp_get_thread_num() * pitch;
#pragma omp for schedule(guided) nowait
        for (int64_t i = 0; i < work->items; i++)
            work->item(work->context, i, own);
    }
}
#else
static int thread_count(const struct parallel_work *work) {
    (void)work;
    return 1;
}
#endif

ixb_status parallel_run(const struct op_call *call, struct parallel_work work) {
    int threads = call->is_reference ? 1 : thread_count(&work);
    int64_t pitch = (work.spare_floats / LINE_FLOATS + 1) * LINE_FLOATS;
    size_t bytes = 0;
    float *spare = NULL;
    if (!__builtin_mul_overflow(pitch, threads * sizeof *spare, &bytes))
        spare = aligned_alloc(LINE_FLOATS * sizeof *spare, bytes);
    if (!spare)
        return call_fail(call, IXB_OUT_OF_MEMORY, "no memory for the working rows");
    if (threads == 1)
        for (int64_t i = 0; i < work.items; i++)
            work.item(work.context, i, spare);
#ifdef _OPENMP
    else
        run_threads(&work, threads, spare, pitch);
#endif
    free(spare);
    return IXB_OK;
}
