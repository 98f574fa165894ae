// What a host must have for some files to load. It is read from the files alone.
#ifndef JUDGE_REQUIREMENTS_H
#define JUDGE_REQUIREMENTS_H

#include "judge/floors.h"

// What the files supply to one another is left out.
struct requirements {
    struct floors floors;          // the highest of each family, with the symbols of all files
    struct strings other_versions; // those with no number
    struct strings libraries, machines, architectures;
    const char *string_abi; // "cxx11", "pre-cxx11" or "both"; NULL if no import tells
    struct strings pythons; // "3.11", "3.13t", "abi3", or "any" if only its symbols are used
    int x86_level;          // 0 if no file is marked
};

struct requirements requirements_of(struct arena *arena, const struct libraries *files);

// The first GCC whose libstdc++ has the release, or NULL if that is not known.
const char *requirements_gcc(struct release release);

#endif
