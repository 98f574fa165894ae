// The command line.
#ifndef TRIAL_OPTIONS_H
#define TRIAL_OPTIONS_H

#include "shape.h"
#include "trouble.h"

struct options {
    bool clocks; // the command of that name
    bool json, verbose, strict, install, no_profile, no_timing;
    bool listing;
    const char *function, *disassembler; // for the listing; each may be NULL
    const char *output, *library, *python;
    struct strings operators, providers, types; // each is empty for all
    const char *model;
    int64_t cards;        // 0 unless --tensor-parallel is given
    bool is_dense;        // the only shapes are those of a model without experts
    bool lacks_delta_net; // likewise
    bool lacks_attention; // likewise, of the kind that the bridge computes

    struct strings not_covered; // the parts of the model that the trial leaves out
    struct shapes shapes;
    double seconds;
    uint64_t seed;
};

// Exits after --help, --version or a mistake.
struct options options_parse(struct arena *arena, int argc, char **argv);

#endif
