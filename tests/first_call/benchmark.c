/* What the first-call check costs at the sizes of real models, and what it adds to a later call.
 *
 * The candidate is the host's own kernel. Its time is taken out, since on a card that part is
 * microseconds; the copies to and from a card are not in it. Times are this thread's CPU time. */
#include "core/dispatch.h"
#include "core/first_call.h"
#include "core/first_call_run.h"
#include "inputs/problem.h"
#include "model_calls.h"
#include "planted.h"

#include <malloc.h>
#include <stdio.h>
#include <time.h>

static const double TARGET_MILLISECONDS = 20, TARGET_MIB = 16;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double heap_mib(void) {
#if __GLIBC_PREREQ(2, 33)
    struct mallinfo2 heap = mallinfo2();
#else
    struct mallinfo heap = mallinfo();
#endif
    return ((double)heap.uordblks + (double)heap.hblkhd) / (1 << 20);
}

static double candidate_seconds, heap_in_check;

static ixb_status run_timed(const struct op_call *call, int reading) {
    heap_in_check = heap_mib();
    double start = cpu_seconds();
    ixb_status status = candidates[0].kernel->run(call, reading);
    candidate_seconds = cpu_seconds() - start;
    return status;
}

struct cost {
    double most_milliseconds, sum_milliseconds, most_mib;
    int checks, failures;
};

static void add_check(struct cost *cost, const struct op_call *call, const struct likeness *like) {
    static const struct op_kernel timed = {.run = run_timed};
    struct candidate candidate = {.op = call->op, .kernel = &timed};
    double heap = heap_mib();
    double start = cpu_seconds();
    struct finding finding = check_run(&candidate, call, like);
    double milliseconds = 1e3 * (cpu_seconds() - start - candidate_seconds);
    if (finding.kind != FOUND_RIGHT && cost->failures++ == 0)
        printf("%s\n", finding.detail);
    cost->most_milliseconds = fmax(cost->most_milliseconds, milliseconds);
    cost->sum_milliseconds += milliseconds;
    cost->most_mib = fmax(cost->most_mib, heap_in_check - heap);
    cost->checks++;
}

static struct cost cost_of(enum operator_id op) {
    static const int64_t batches[][2] = {{1, 1000}, {7, 131072}, {64, 4096}, {4096, 32768}};
    struct cost cost = {0};
    for (size_t i = 0; i < MODEL_COUNT * COUNT_OF(batches) * FLOAT_TYPE_COUNT; i++) {
        struct shape shape = models[i % MODEL_COUNT];
        shape.tokens = batches[i % COUNT_OF(batches)][0];
        shape.context = batches[i % COUNT_OF(batches)][1];
        struct call_form form = {IXB_DEVICE_CPU, i % FLOAT_TYPE_COUNT, i % 7 < 3 ? KV_STD : KV_HND,
                                 i % 11 < 5, false};
        struct op_call call = model_call(op, &shape, form);
        struct likeness like = {0};
        operator_trial(op)->shrink(&call, &like);
        add_check(&cost, &call, &like);
        if (operator_trial(op)->second_input && operator_trial(op)->second_input(&like))
            add_check(&cost, &call, &like);
    }
    return cost;
}

/* Times a norm of one row of 2,048 on the host, and the look-up of its check's verdict. */
static void show_later_call(void) {
    enum {
        CALLS = 20000
    };
    static _Alignas(16) uint16_t data[3][2048];
    struct op_call call = {.op = OP_rms_norm, .device = {IXB_DEVICE_CPU, 0}, .type = ELEMENT_F16};
    call.rms_norm.output = view_matrix(data[0], call.type, true, 1, 2048);
    call.rms_norm.input = view_matrix(data[1], call.type, true, 1, 2048);
    call.rms_norm.weight = (struct view){data[2], call.type, 1, true, {2048}, {1}};
    struct route spare;
    const struct route *route =
        route_find(call.op, case_of(IXB_DEVICE_CPU, call.type, KV_NONE), SIZE_DECODE, &spare);
    double whole = INFINITY;
    double look_up = INFINITY;
    for (int round = 0; round < 20; round++) {
        double start = cpu_seconds();
        for (int i = 0; i < CALLS; i++)
            dispatch(&call);
        double middle = cpu_seconds();
        const char *why_not = NULL;
        for (int i = 0; i < CALLS; i++)
            first_call_admit(route, route->candidates[0], &call, &why_not);
        look_up = fmin(look_up, (cpu_seconds() - middle) / CALLS * 1e9);
        whole = fmin(whole, (middle - start) / CALLS * 1e9);
    }
    printf("A later call looks its verdict up in %.0f ns, %.1f %% of the %.0f ns that %s takes\n",
           look_up, 100 * look_up / whole, whole, ixb_last_candidate());
}

int main(void) {
    bool has_missed = false;
    printf("%-20s %6s %8s %8s %8s\n", "operator", "checks", "mean ms", "most ms", "most MiB");
    for (enum operator_id op = 0; op < OPERATOR_COUNT; op++) {
        if (!operator_trial(op)->shrink)
            continue;
        struct cost cost = cost_of(op);
        bool misses = cost.failures || cost.most_milliseconds > TARGET_MILLISECONDS ||
                      cost.most_mib > TARGET_MIB;
        printf("%-20s %6d %8.1f %8.1f %8.1f%s\n", ixb_operator_name(op), cost.checks,
               cost.sum_milliseconds / cost.checks, cost.most_milliseconds, cost.most_mib,
               misses ? "  missed" : "");
        has_missed |= misses;
    }
    show_later_call();
    return has_missed;
}
