#include "plan/prebuilt/passes.h"

#include "common/file.h"
#include "common/path.h"

const char *passes_question(struct arena *arena, const struct strings *options,
                            const struct strings *inputs) {
    struct text question = {.arena = arena};
    text_printf(&question, "%s\n", strings_join(arena, options, "\n"));
    for (size_t i = 0; i < inputs->count; i++)
        text_printf(&question, "%s\n", file_stamp(arena, inputs->items[i]));
    return text_string(&question);
}

bool passes_hold(struct arena *arena, const char *folder, const char *file, const char *question) {
    const char *kept = file_read(arena, path_join(arena, folder, path_name(file)), NULL);
    return string_equal(kept, question);
}

void passes_keep(struct arena *arena, const char *folder, const char *file, const char *question) {
    struct text content = {.arena = arena};
    text_add(&content, question);
    file_write(path_join(arena, folder, path_name(file)), &content);
}
