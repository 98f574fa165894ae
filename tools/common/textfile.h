// Text files as people save them: UTF-8, or UTF-16 or UTF-32 with a byte order mark; any line ends.
#ifndef COMMON_TEXTFILE_H
#define COMMON_TEXTFILE_H

#include "common/arena.h"

// Both give UTF-8 with "\n" line ends, no byte order marks, and plain spaces for no-break and
// ideographic ones. Bytes of other 8-bit encodings pass through. On failure they give NULL, and
// `*error` says why without naming the file.
char *textfile_decode(struct arena *arena, const void *bytes, size_t size, const char **error);
// Refuses folders, devices, and more than `limit` bytes. A pipe is read while it has a writer.
char *textfile_read(struct arena *arena, const char *path, size_t limit, const char **error);

#endif
