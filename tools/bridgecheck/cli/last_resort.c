#include "cli/last_resort.h"

#include <signal.h>
#include <unistd.h>

static struct call *guarded_call;
static pid_t guarded_process; // a forked worker must not answer in its place
static const int fault_signals[] = {SIGBUS, SIGSEGV};
static struct sigaction earlier_actions[COUNT_OF(fault_signals)];

// Allocates nothing. An answer that is half written is left so: the status tells.
static void answer_with(struct finding finding) {
    struct output *output = &guarded_call->output;
    finding.code = "usage";
    if ((output->format != FORMAT_JSON && output->format != FORMAT_LINES) || output->json.depth)
        return;
    output_begin(output, false);
    output_end(output, &(struct report){.findings = {&finding, 1, 1}});
}

static void report_exhaustion(void) {
    answer_with((struct finding){.cause = "memory",
                                 .message = "out of memory",
                                 .hint = "check fewer files at once, or raise the memory limit"});
}

// A file that shrinks under its mapping gives SIGBUS. One whose checked tables change can give
// SIGSEGV. Either comes from a read of the file in this thread, so stdio can still be used.
static void report_fault(int signal, siginfo_t *fault, void *context) {
    (void)context;
    const char *path =
        store_changed_file(&guarded_call->store, signal == SIGBUS ? fault->si_addr : NULL);
    if (!path || getpid() != guarded_process) {
        sigaction(signal, &earlier_actions[signal != fault_signals[0]], NULL);
        if (fault->si_code <= 0) // it was sent, so it will not come again by itself
            raise(signal);
        return;
    }
    struct finding finding = {.cause = "changed",
                              .file = path,
                              .message = "it changed, or its disk failed, while it was read",
                              .hint = "run again once it has been written"};
    answer_with(finding);
    fflush(stdout);
    fputs("bridgecheck: ", stderr);
    terminal_write(&(struct terminal){stderr, false}, STYLE_PLAIN, path);
    fprintf(stderr, ": %s; %s\n", finding.message, finding.hint);
    _exit(STATUS_USAGE);
}

void last_resort_install(struct call *call) {
    guarded_call = call;
    guarded_process = getpid();
    arena_on_exhaustion(report_exhaustion);
    struct sigaction action = {.sa_sigaction = report_fault, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
        sigaction(fault_signals[i], &action, &earlier_actions[i]);
}
