#include "probe/job.h"

#include "common/cmake_code.h"
#include "common/file.h"
#include "common/path.h"

#include <unistd.h>

void job_refuse(struct job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!job->refusal)
        job->refusal = arena_vprintf(job->arena, format, arguments);
    va_end(arguments);
}

const char *job_path(const struct job *job, const char *name) {
    return path_join(job->arena, request_value(&job->request, "work"), name);
}

const char *job_source_path(const struct job *job, const char *path) {
    const char *folder = request_value(&job->request, "source");
    return path_normal(job->arena, *path == '/' ? path : path_join(job->arena, folder, path));
}

void job_write(struct job *job, const char *name, const char *text) {
    struct text content = {.arena = job->arena};
    text_add(&content, text);
    const char *error = file_write(path_join(job->arena, job->folder, name), &content);
    if (error)
        job_refuse(job, "%s", error);
}

static void answer_set(struct job *job, const char *variable, const char *value, const char *end) {
    text_add(&job->answer, "set(");
    cmake_code_quote(&job->answer, variable);
    text_add(&job->answer, " ");
    cmake_code_quote(&job->answer, value);
    text_add(&job->answer, end);
}

void job_return(struct job *job, const char *variable, const char *suffix, const char *value) {
    answer_set(job, arena_printf(job->arena, "%s%s", variable, suffix), value, " PARENT_SCOPE)\n");
}

void job_set(struct job *job, const char *variable, const char *value) {
    answer_set(job, variable, value, ")\n");
}

void job_set_watched(struct job *job) {
    struct arena *arena = job->arena;
    struct strings listed = {0};
    for (size_t i = 0; i < job->watched.count; i++) {
        const char *path = job->watched.items[i];
        if (!strpbrk(path, ";\\\n") &&
            request_split_list(arena, arena_printf(arena, "%s;next", path)).count == 2)
            strings_add(arena, &listed, path);
        else if (access(path, F_OK) == 0)
            job_refuse(job,
                       "CMake cannot watch %s, since its path holds a semicolon, a backslash, a "
                       "line break or a lone bracket. Rename it.",
                       path);
    }
    job_set(job, "watched", strings_join(arena, &listed, ";"));
}

void job_announce(struct job *job, const char *format, ...) {
    if (*request_value(&job->request, "quiet"))
        return;
    va_list arguments;
    va_start(arguments, format);
    text_add(&job->answer, "message(STATUS ");
    cmake_code_quote(&job->answer, arena_vprintf(job->arena, format, arguments));
    text_add(&job->answer, ")\n");
    va_end(arguments);
}
