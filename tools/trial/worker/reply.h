// A worker's answers, and its time limit.
#ifndef TRIAL_WORKER_REPLY_H
#define TRIAL_WORKER_REPLY_H

#include "common/arena.h"

// One record. Text from elsewhere may go in the last field only.
void reply(const char *format, ...) PRINTF_LIKE(1, 2);
// SIGALRM ends this process unless it calls again within `seconds`.
void limit_time(double seconds);
// Ends the worker at once: a vendor's destructors may hang or crash.
_Noreturn void worker_exit(void);

#endif
