// What _ixbridge_parse() of cmake/detail/parse.cmake can ask. A question is one text, often a CMake
// list. Its answer sets the variables answer_<name> that are listed here.
#ifndef PROBE_QUESTIONS_H
#define PROBE_QUESTIONS_H

#include "probe/job.h"

typedef void question_function(struct job *job, const char *text);

// The function for a step's name, or NULL.
question_function *question_named(const char *step);
void question_set(struct job *job, const char *name, const char *value);
void question_set_list(struct job *job, const char *name, const struct strings *items);

// architectures.c

// TORCH_CUDA_ARCH_LIST. Sets `architectures`, as CUDA_ARCHITECTURES spells them.
question_function answer_torch_architectures;
// Names such as sm_80, 86-real or native. Sets `request`, as CUDA_ARCHITECTURES spells them;
// `names` of the machine code, or else "ptx"; nvcc's `flags`; and a `reason` if a name is wrong.
question_function answer_nvcc_architectures;

// device_flags.c: each takes a list of flags.

// Sets `flags` to the -D, -U and -I flags, which decide what headers declare.
question_function answer_host_definitions;
// Sets `flags` to those that harden, add debug information or map paths, and `flags_for_nvcc` to
// the same flags as -Xcompiler must be given them.
question_function answer_host_hardening;
// Sets `flags` to all of them, with each warning kept from CUDA sources.
question_function answer_host_warnings;
// Sets `relocatable` if a flag asks for relocatable device code, `flags` to the other flags, and
// `names_standard` if one of those chooses the C++ standard.
question_function answer_device_options;
// What `nvcc --dryrun` prints. Sets `folders` to those that may hold the CUDA runtime.
question_function answer_nvcc_library_folders;

// pybind11_tags.c

// The list of torch's folder and, if torch may be imported, its Python. Sets `known`, and `tags` to
// the definitions that put an extension into torch's own registry of pybind11 types.
question_function answer_pybind11_tags;

#endif
