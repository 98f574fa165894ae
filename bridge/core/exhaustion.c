#include "core/exhaustion.h"

#include "common/arena.h"

#include <setjmp.h>

static _Thread_local jmp_buf *way_out;

static void abandon_job(void) {
    if (way_out)
        longjmp(*way_out, 1);
}

/* The library has its own hidden copy of the arena's code, so this affects no other program. */
__attribute__((constructor)) static void catch_exhaustion(void) {
    arena_on_exhaustion(abandon_job);
}

bool run_unless_exhausted(void (*job)(void *context), void *context) {
    jmp_buf *outer = way_out;
    jmp_buf here;
    if (setjmp(here) != 0) {
        way_out = outer;
        return false;
    }
    way_out = &here;
    job(context);
    way_out = outer;
    return true;
}
