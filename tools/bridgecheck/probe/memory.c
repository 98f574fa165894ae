// A kept answer is a request's fields: the question, each file with its stamp, and the answer. The
// hash of all that comes first, so that a file that was cut short or damaged is not believed.
#include "probe/memory.h"

#include "common/file.h"
#include "common/path.h"

#include <unistd.h>

const char *memory_name(struct arena *arena, const char *text) {
    return arena_printf(arena, "%016llx", (unsigned long long)string_hash(text));
}

static const char *memory_path(const struct job *job, const char *question) {
    return path_join(job->arena, job_path(job, "answers"), memory_name(job->arena, question));
}

static void write_field(struct text *out, const char *name, const char *value) {
    text_printf(out, "%s %zu:%s\n", name, strlen(value), value);
}

// Notes each file that an #include could find in place of this one.
static void write_namesakes(struct text *out, const char *file, const struct strings *folders) {
    struct strings names = {0};
    for (size_t i = 0; i < folders->count; i++)
        if (path_within(file, folders->items[i]))
            strings_add(out->arena, &names, file + strlen(folders->items[i]));
    // The compiler's own folders are in no flag.
    for (const char *at = file; !names.count && (at = strstr(at, "/include/")); at++)
        strings_add(out->arena, &names, at + strlen("/include/"));
    for (size_t n = 0; n < names.count; n++)
        for (size_t i = 0; i < folders->count; i++) {
            const char *path = arena_printf(out->arena, "%s/%s", folders->items[i], names.items[n]);
            if (access(path, F_OK) == 0)
                write_field(out, "namesake", path);
        }
}

static const char *memory_text(struct arena *arena, const char *question,
                               const struct memory *memory) {
    struct text body = {.arena = arena}, whole = {.arena = arena};
    write_field(&body, "question", question);
    for (size_t i = 0; i < memory->files.count; i++) {
        write_field(&body, "file", memory->files.items[i]);
        write_field(&body, "stamp", file_stamp(arena, memory->files.items[i]));
        write_namesakes(&body, memory->files.items[i], &memory->header_folders);
    }
    for (size_t i = 0; i < memory->answer.count; i++)
        write_field(&body, "answer", memory->answer.items[i]);
    write_field(&whole, "hash", memory_name(arena, text_string(&body)));
    text_add(&whole, text_string(&body));
    return text_string(&whole);
}

bool memory_recall(struct job *job, const char *question, struct memory *memory) {
    const char *text = file_read(job->arena, memory_path(job, question), NULL);
    struct request fields;
    if (!text || !request_parse(job->arena, text, &fields))
        return false;
    struct memory kept = {request_values(&fields, "answer"), request_values(&fields, "file"),
                          memory->header_folders};
    if (!string_equal(text, memory_text(job->arena, question, &kept)))
        return false;
    *memory = kept;
    return true;
}

void memory_keep(struct job *job, const char *question, const struct memory *memory) {
    if (job->disturbed || job->refusal)
        return;
    struct text text = {.arena = job->arena};
    text_add(&text, memory_text(job->arena, question, memory));
    const char *error = file_write(memory_path(job, question), &text);
    if (error)
        job_refuse(job, "%s", error);
}
