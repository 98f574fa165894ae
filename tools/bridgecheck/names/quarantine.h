// Runs the demangler in a worker process, where a runaway name costs only that process.
#ifndef NAMES_QUARANTINE_H
#define NAMES_QUARANTINE_H

#include "common/arena.h"

// `function` is the same in every call, and returns malloc's memory or NULL.
// NULL if it did, crashed, ran out of time or gave more than DEMANGLE_MAX_RESULT bytes.
const char *quarantine_call(struct arena *arena, char *(*function)(const char *), const char *name);

#endif
