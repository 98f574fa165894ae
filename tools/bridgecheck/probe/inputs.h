// The files that a compile or link command reads, for a kept answer to rest on.
#ifndef PROBE_INPUTS_H
#define PROBE_INPUTS_H

#include "probe/job.h"

struct closure;

// The command's response files, linker scripts and libraries, however its flags spell them.
struct strings inputs_of_link(const struct job *job, const struct strings *command);
// Adds the members of the thin archives among the files, which can change apart from them.
void inputs_add_members(struct job *job, struct strings *files);
// Adds each library that loads, and for a missing one, the places where it may appear.
void inputs_add_closure(struct arena *arena, struct strings *files, const struct closure *closure,
                        const struct strings *folders);
// Adds that for each shared library among the files, since a program's link reads them all.
void inputs_add_needed(struct job *job, struct strings *files, const struct strings *command);
// The folders in which a header that appears may hide one that the command has read.
struct strings inputs_header_folders(struct arena *arena, const struct strings *command);
// Whether the command asks for a list of headers itself, which displaces or shortens ours.
bool inputs_hide_headers(const struct strings *command);

#endif
