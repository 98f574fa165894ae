// The command line.
#ifndef TRIAL_OPTIONS_H
#define TRIAL_OPTIONS_H

#include "shape.h"

enum {
    EXIT_WRONG = 1,
    EXIT_TROUBLE = 2,
};

struct options {
    bool clocks; // the command of that name
    bool json, verbose, strict, install, no_profile, no_timing;
    bool listing;
    const char *function, *disassembler; // for the listing; each may be NULL
    const char *output, *library, *python;
    struct strings operators, providers, types; // each is empty for all
    struct shapes shapes;
    double seconds;
    uint64_t seed;
};

// Exits after --help, --version or a mistake.
struct options options_parse(struct arena *arena, int argc, char **argv);

// Says what is wrong, and exits with EXIT_TROUBLE.
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
