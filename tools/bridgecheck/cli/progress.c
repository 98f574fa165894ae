// The line that shows how far a long run has come.
#include "cli/command.h"

#include <time.h>
#include <unistd.h>

enum {
    PROGRESS_DELAY_MS = 500,
    PROGRESS_INTERVAL_MS = 100,
    PROGRESS_WIDTH = 56
};

void call_progress(size_t done, const char *current) {
    static long long due_ms;
    static bool shown;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    long long now_ms = clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
    due_ms = due_ms ? due_ms : now_ms + PROGRESS_DELAY_MS;
    if (current && (now_ms < due_ms || !isatty(STDERR_FILENO)))
        return;
    if (shown)
        fputs("\r\033[K", stderr);
    shown = current != NULL;
    if (!current)
        return;
    size_t length = strlen(current);
    struct terminal errors = terminal_open(stderr);
    terminal_printf(&errors, STYLE_DIM, "%zu libraries: %s", done,
                    current + (length > PROGRESS_WIDTH ? length - PROGRESS_WIDTH : 0));
    due_ms = now_ms + PROGRESS_INTERVAL_MS;
}
