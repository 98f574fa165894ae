#include "show/show.h"

#include <stdlib.h>
#include <unistd.h>

const char *format_seconds(struct arena *arena, double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && seconds < 0.9995; unit++)
        seconds *= 1000;
    return arena_printf(arena, "%.3g %s", seconds, units[unit]);
}

const char *format_bar(struct arena *arena, double fraction, int width) {
    char *bar = arena_array(arena, (size_t)width + 1, 1);
    for (int i = 0; i < width; i++)
        bar[i] = i < fraction * width ? '#' : ' ';
    return bar;
}

void show_progress(size_t done, size_t total, const char *doing) {
    struct terminal terminal = terminal_open(stderr);
    bool overwrites = isatty(STDERR_FILENO) && !string_equal(getenv("TERM"), "dumb");
    fflush(stdout);
    if (overwrites)
        fputs("\r\033[K", stderr);
    if (doing)
        terminal_printf(&terminal, STYLE_DIM, "[%zu/%zu] %.68s", done + 1, total, doing);
    if (doing && !overwrites)
        fputc('\n', stderr);
}
