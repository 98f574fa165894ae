// File names. Results belong to the arena.
#ifndef COMMON_PATH_H
#define COMMON_PATH_H

#include "common/text.h"

const char *path_join(struct arena *arena, const char *folder, const char *name);
// What follows the last slash.
const char *path_name(const char *path);
// What precedes the last slash; "." if there is none.
const char *path_folder(struct arena *arena, const char *path);
// Prefixes the working directory to a relative path. Follows no links.
const char *path_absolute(struct arena *arena, const char *path);
// Absolute, with links followed; NULL if there is no such file.
const char *path_real(struct arena *arena, const char *path);
// Absolute, with "." and ".." folded by their spelling alone.
const char *path_normal(struct arena *arena, const char *path);
// Whether `path` is `folder` or lies below it, by spelling.
bool path_within(const char *path, const char *folder);
// The way from a folder to a path, such as "../lib"; "" if they are one. Both are made normal.
const char *path_relative(struct arena *arena, const char *folder, const char *path);
bool path_is_folder(const char *path);
// The names in a folder, sorted, without "." and "..". False, with errno, if it cannot be read.
bool path_list(struct arena *arena, const char *folder, struct strings *names);
// The program that a shell would run for `name`, or NULL.
const char *path_of_program(struct arena *arena, const char *name);

#endif
