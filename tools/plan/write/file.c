#include "plan/write/write.h"

#include "common/path.h"

#include <errno.h>
#include <sys/stat.h>

const char *without_controls(struct arena *arena, const char *text, const char *kept) {
    char *plain = arena_string(arena, text);
    for (char *at = plain; *at; at++)
        if (((unsigned char)*at < ' ' || *at == '\x7f') && !strchr(kept, *at))
            *at = ' ';
    return plain;
}

static bool file_holds(const char *path, const struct text *content) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char *bytes = arena_array(content->arena, content->length + 1, 1);
    size_t length = fread(bytes, 1, content->length + 1, file);
    fclose(file);
    return length == content->length && memcmp(bytes, text_string(content), length) == 0;
}

static void make_folder(struct arena *arena, const char *folder) {
    if (mkdir(folder, 0777) != 0 && errno == ENOENT && strchr(folder + 1, '/')) {
        make_folder(arena, path_folder(arena, folder));
        mkdir(folder, 0777);
    }
}

const char *write_file(const char *path, const struct text *content) {
    struct arena *arena = content->arena;
    if (file_holds(path, content))
        return NULL;
    make_folder(arena, path_folder(arena, path));
    const char *pending = arena_printf(arena, "%s.new", path);
    FILE *file = fopen(pending, "wb");
    bool written = file && fputs(text_string(content), file) >= 0;
    if (file && fclose(file) == 0 && written && rename(pending, path) == 0)
        return NULL;
    const char *error = arena_printf(arena, "%s cannot be written: %s.", path, strerror(errno));
    remove(pending);
    return error;
}
