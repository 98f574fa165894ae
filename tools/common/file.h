// Files that the tools and the compilers write. Those that people write are textfile.h's.
#ifndef COMMON_FILE_H
#define COMMON_FILE_H

#include "common/text.h"

// All of its bytes and then a zero; NULL, with errno, if it cannot be read. `size` may be NULL.
const char *file_read(struct arena *arena, const char *path, size_t *size);
// Replaces the file in one step, and only if its text differs, so that nothing is compiled again.
// Returns NULL, or a sentence that says why it failed.
const char *file_write(const char *path, const struct text *content);
// Its resolved name, size and time, or "absent". A kept answer holds while these stay the same.
const char *file_stamp(struct arena *arena, const char *path);
// Makes its parents too. A failure shows when something is written there.
void file_make_folder(struct arena *arena, const char *folder);

#endif
