// Runs a built variant, and compares what it prints.
#include "common/child.h"
#include "common/path.h"
#include "probe/tool.h"
#include "probe/variants.h"

#include <math.h>
#include <stdlib.h>

enum {
    VARIANT_SECONDS = 60
};

static const char *how_it_ended(struct arena *arena, const struct child_result *result) {
    if (result->end == CHILD_EXITED)
        return arena_printf(arena, "exit status %d", result->code);
    if (result->end == CHILD_TIMED_OUT)
        return arena_printf(arena, "timeout after %g s", result->seconds);
    return string_lower(arena, result->end == CHILD_SIGNALLED ? strsignal(result->code)
                                                              : strerror(result->code));
}

const char *variant_run(struct job *job, const struct variants_call *call, const char *program,
                        const char **output) {
    struct arena *arena = job->arena;
    if (*request_value(&job->request, "why-not-run"))
        return request_value(&job->request, "why-not-run");
    struct strings argv = request_list(&job->request, "emulator");
    struct strings arguments = variants_words(call, "ARGUMENTS");
    strings_add(arena, &argv, program);
    for (size_t i = 0; i < arguments.count; i++) {
        struct strings items = request_split_list(arena, arguments.items[i]);
        strings_add_all(arena, &argv, &items);
    }
    strings_add(arena, &argv, NULL);
    const char *timeout = variants_value(call, "TIMEOUT");
    double seconds = *timeout ? strtod(timeout, NULL) : VARIANT_SECONDS;
    struct child_result result =
        child_run(arena, &(struct child_request){.argv = argv.items,
                                                 .folder = path_folder(arena, program),
                                                 .seconds = seconds > 0 ? seconds : INFINITY,
                                                 .whole = true});
    // A zero byte would end the text, and hide a difference after it.
    struct text printed = {.arena = arena};
    for (size_t i = 0; i < result.output.length; i++)
        if (result.output.bytes[i])
            text_append(&printed, &result.output.bytes[i], 1);
        else
            text_add(&printed, "\\0");
    *output = string_trim(arena, text_string(&printed));
    if (child_succeeded(&result))
        return NULL;
    const char *line = tool_first_error(arena, text_string(&result.errors));
    return arena_printf(arena, "the run failed (%s)%s%s", how_it_ended(arena, &result),
                        *line ? ": " : "", line);
}

const char *variant_difference(struct arena *arena, const char *output, const char *expected,
                               const char *whose) {
    struct strings got = strings_split(arena, output, "\n");
    struct strings wanted = strings_split(arena, expected, "\n");
    for (size_t i = 0; i < got.count || i < wanted.count; i++) {
        const char *ours = i < got.count ? got.items[i] : "";
        const char *theirs = i < wanted.count ? wanted.items[i] : "";
        if (!string_equal(ours, theirs))
            return arena_printf(arena, "line %zu of its output is '%s', but %s has '%s'", i + 1,
                                ours, whose, theirs);
    }
    return NULL;
}
