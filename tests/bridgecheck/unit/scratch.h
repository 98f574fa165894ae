// A folder of files for one test program. It lies in the working directory, which is the build's.
#ifndef UNIT_SCRATCH_H
#define UNIT_SCRATCH_H

#include "common/file.h"
#include "common/path.h"
#include "support/unit.h"

// Writes the file, and returns its absolute path.
static inline const char *scratch_file(struct arena *arena, const char *name, const char *content) {
    struct text text = {.arena = arena};
    text_add(&text, content);
    const char *path = path_absolute(arena, path_join(arena, "scratch", name));
    assert_null(file_write(path, &text));
    return path;
}

#endif
