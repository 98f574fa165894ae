// Names for files and findings that outlive a move of the tree and a new release.
#ifndef JUDGE_IDENTITY_H
#define JUDGE_IDENTITY_H

#include "common/text.h"

// The text as JSON gives it back.
const char *identity_text(struct arena *arena, const char *bytes);
// `path` is as it is shown, and counts from `root`, which is absolute. A package loses its version
// and keeps its variant.
const char *identity_of_file(struct arena *arena, const char *root, const char *path);
// An identity_of_file, with the library named by its `soname`, which may be NULL.
const char *identity_by_soname(struct arena *arena, const char *file, const char *soname);
// `file` is one of the two above.
const char *identity_of_finding(struct arena *arena, const char *root, const char *code,
                                const char *cause, const char *file, const char *subject);

#endif
