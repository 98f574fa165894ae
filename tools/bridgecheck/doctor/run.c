#include "doctor/run.h"

struct child_result doctor_run(struct arena *arena, const char *const *command,
                               const struct strings *more, double seconds) {
    struct strings words = {0};
    for (; *command; command++)
        strings_add(arena, &words, *command);
    for (size_t i = 0; more && i < more->count; i++)
        strings_add(arena, &words, more->items[i]);
    strings_add(arena, &words, NULL);
    return child_run(arena, &(struct child_request){.argv = words.items, .seconds = seconds});
}
