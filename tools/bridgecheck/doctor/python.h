// The interpreter and its packages: what their files say, and what an import does.
#ifndef DOCTOR_PYTHON_H
#define DOCTOR_PYTHON_H

#include "doctor/sdk.h"

// What is absent or unknown is NULL.
struct package {
    const char *root, *version, *full_version, *corex_version;
    const char *needs_path; // the folder that PYTHONPATH lacks
    const char *problem;    // why nothing can be built against it
    const char *import_error, *import_advice;
    bool imports;
    struct strings libraries;
};

struct python {
    const char *program; // as it is run
    const char *executable, *version, *include_dir, *library;
    const char *problem; // why no interpreter answered
    struct package torch, ixformer;
    const char *torch_abi, *torch_standard;
    const char *torch_optional;   // the type that c10::optional is
    const char *bindings_problem; // why no Python extension can be built against torch
    bool torch_has_cuda;
    struct strings functions, torch_ops; // those that match a pattern
};

// Reads files only, with the script that the Find modules run.
struct python python_inspect(struct arena *arena, const struct doctor_request *request,
                             const struct sdk *sdk);
// Imports torch and ixformer in a child, and lists their matching functions.
void python_try_imports(struct arena *arena, struct python *python,
                        const struct doctor_request *request, const struct sdk *sdk);

#endif
