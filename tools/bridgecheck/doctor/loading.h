// What ixformer's libraries need in order to load, and whether this host has it.
#ifndef DOCTOR_LOADING_H
#define DOCTOR_LOADING_H

#include "doctor/python.h"
#include "read/store.h"

// The folders of a bridge's run path: Ixformer_RUNTIME_DIRS.
struct strings loading_runtime_dirs(struct store *store, const struct libraries *libraries,
                                    const struct sdk *sdk, const struct python *python);
// Why one of the libraries would not load with that run path, and what to do; or NULL.
const char *loading_problem(struct store *store, const struct libraries *libraries,
                            const struct strings *runtime_dirs, const struct python *python);
bool loading_is_python_symbol(const char *name);

#endif
