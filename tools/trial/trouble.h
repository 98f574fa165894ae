// How the trial ends when it cannot do what was asked.
#ifndef TRIAL_TROUBLE_H
#define TRIAL_TROUBLE_H

#include "common/arena.h"

#include <stdbool.h>

enum {
    EXIT_WRONG = 1,
    EXIT_TROUBLE = 2,
};

// Sets whether give_up also prints its error as JSON: true from --json until the report is printed.
void trouble_owes_json(bool owed);

// Says what is wrong, and exits with EXIT_TROUBLE.
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
