// Which of this machine's files the target of an install has too. The machine that built a package
// also has its build tree, which must make up for nothing that the package lacks.
#ifndef READ_TARGET_H
#define READ_TARGET_H

#include "common/text.h"

struct store;

// Starts as {0}, which stands for the system's own folders. Of two folders, the deeper one decides.
struct target {
    struct strings declared; // by --on-target
    struct strings implied;  // by the place of the install, such as an interpreter's environment
    struct strings build_trees;
};

// Adds a folder to one of the target's lists, both as it is spelled and with its links followed.
void target_add(const struct store *store, struct strings *list, const char *folder);
// Whether the path leads to a file that only this machine has. That is asked only if a file of the
// target has `named` the path, or if the path goes through an installed link.
bool target_lacks(const struct store *store, const char *path, bool named);
// Whether the file lies where a build system builds, and the user has not declared the folder.
bool target_is_in_build_tree(const struct store *store, const char *path);
// Whether the user has said that the target has this very file, whoever installed it.
bool target_keeps(const struct store *store, const char *real);
// The prefix that a binary was installed under: /opt/x for /opt/x/bin/y, /opt/x/lib/liby.so and
// /opt/x/lib/private/liby.so.
const char *target_home_of(struct arena *arena, const char *path);

#endif
