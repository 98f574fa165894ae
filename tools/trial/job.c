#include "job.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    JOB_FIXED_ARGUMENTS = 10
};

enum operator_id operator_named(const char *name) {
    enum operator_id op = 0;
    while (op < OPERATOR_COUNT && !string_equal(name, operator_name(op)))
        op++;
    return op;
}

void job_to_arguments(struct arena *arena, const struct job *job, struct strings *arguments) {
    const char *fixed[JOB_FIXED_ARGUMENTS] = {job->kind,
                                              job->library,
                                              job->libpython,
                                              operator_name(job->op),
                                              arena_printf(arena, "%g", job->seconds),
                                              arena_printf(arena, "%" PRIu64, job->seed),
                                              job->host_clock,
                                              job->card_clock,
                                              job->shapes.with_edges ? "edges" : "no-edges",
                                              arena_printf(arena, "%zu", job->shapes.chunks)};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        strings_add(arena, arguments, fixed[i]);
    for (size_t i = 0; i < job->shapes.count; i++)
        strings_add(arena, arguments, shape_text(arena, &job->shapes.items[i]));
    for (size_t i = 0; i < job->candidates.count; i++) {
        const struct job_candidate *each = &job->candidates.items[i];
        strings_add(arena, arguments, arena_printf(arena, "%u@%s", each->cases, each->name));
    }
}

bool job_from_arguments(struct arena *arena, struct job *job, int argc, char **argv) {
    if (argc < JOB_FIXED_ARGUMENTS)
        return false;
    *job = (struct job){.kind = argv[0],
                        .library = argv[1],
                        .libpython = argv[2],
                        .op = operator_named(argv[3]),
                        .seconds = strtod(argv[4], NULL),
                        .seed = strtoull(argv[5], NULL, 10),
                        .host_clock = argv[6],
                        .card_clock = argv[7],
                        .shapes.with_edges = string_equal(argv[8], "edges"),
                        .shapes.chunks = strtoul(argv[9], NULL, 10)};
    for (int i = JOB_FIXED_ARGUMENTS; i < argc; i++) {
        char *end = NULL;
        unsigned cases = (unsigned)strtoul(argv[i], &end, 10);
        if (*end == '@')
            LIST_PUSH(arena, &job->candidates, (struct job_candidate){end + 1, cases});
        else if (job->shapes.count == MAX_SHAPES ||
                 shape_parse(arena, argv[i], &job->shapes.items[job->shapes.count++]))
            return false;
    }
    return job->op != OPERATOR_COUNT;
}
