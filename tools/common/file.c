#include "common/file.h"

#include "common/path.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static bool file_holds(const char *path, const struct text *content) {
    size_t size = 0;
    const char *bytes = file_read(content->arena, path, &size);
    return bytes && size == content->length && memcmp(bytes, text_string(content), size) == 0;
}

void file_make_folder(struct arena *arena, const char *folder) {
    if (mkdir(folder, 0777) != 0 && errno == ENOENT && strchr(folder + 1, '/')) {
        file_make_folder(arena, path_folder(arena, folder));
        mkdir(folder, 0777);
    }
}

const char *file_write(const char *path, const struct text *content) {
    struct arena *arena = content->arena;
    if (file_holds(path, content))
        return NULL;
    file_make_folder(arena, path_folder(arena, path));
    const char *pending = arena_printf(arena, "%s.new", path);
    FILE *file = fopen(pending, "wb");
    bool written = file && fputs(text_string(content), file) >= 0;
    if (file && fclose(file) == 0 && written && rename(pending, path) == 0)
        return NULL;
    const char *error = arena_printf(arena, "%s cannot be written: %s.", path, strerror(errno));
    remove(pending);
    return error;
}

const char *file_read(struct arena *arena, const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    struct text text = {.arena = arena};
    char chunk[1 << 14];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file));)
        text_append(&text, chunk, got);
    bool failed = ferror(file);
    fclose(file);
    if (size)
        *size = text.length;
    return failed ? NULL : text_string(&text);
}

const char *file_stamp(struct arena *arena, const char *path) {
    const char *real = path_real(arena, path);
    struct stat status;
    if (!real || stat(real, &status) != 0)
        return "absent";
    return arena_printf(arena, "%s %lld %lld.%09ld", real, (long long)status.st_size,
                        (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}
