// Answers that cost a compile, kept in the build folder until a file that they rest on changes.
#ifndef PROBE_MEMORY_H
#define PROBE_MEMORY_H

#include "probe/job.h"

struct memory {
    struct strings answer;
    struct strings files; // with their resolved names, sizes and times; one may be absent
    // The caller sets these for a recall too. A namesake of a header there ends the answer.
    struct strings header_folders;
};

// False unless the question's answer is there whole, and its files are as they were.
bool memory_recall(struct job *job, const char *question, struct memory *memory);
// Keeps nothing if the job was disturbed or refused.
void memory_keep(struct job *job, const char *question, const struct memory *memory);
// A short name that stands for the text.
const char *memory_name(struct arena *arena, const char *text);

#endif
