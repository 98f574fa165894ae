// The stages of check_bridge_symbols() that follow the compile. Each takes the symbols that passed
// the one before it, and passes or fails each.
#ifndef PROBE_STAGES_H
#define PROBE_STAGES_H

#include "probe/commands.h"
#include "probe/wanted.h"

// The files and commands of one call.
struct linkage {
    struct project_commands commands;
    struct strings linked; // every library of the link command
    struct strings inputs; // the scripts that led to them, and all else that the flags bring in
    struct strings named; // the linked libraries that LIBRARIES names, and that may define a symbol
};

// Finds which named library defines each symbol, and if none does, what comes closest.
void stage_define(struct job *job, const struct linkage *linkage, struct wanted_list symbols);
// glibc defines some functions only to fail with ENOSYS, and its headers name each in a macro.
void stage_fail_stubs(struct job *job, const struct linkage *linkage, struct wanted_list symbols);
// Links a shared object that refuses undefined symbols. False if that fails whatever it uses.
bool stage_link(struct job *job, const struct linkage *linkage, struct wanted_list symbols);
// A shared object links even when its libraries' own are missing, so each defining library is
// verified. That depends on the environment, and is never kept.
void stage_load(struct job *job, const struct linkage *linkage, struct wanted_list symbols);

// Whether ALLOW_UNDEFINED excuses the symbol.
bool stage_allows_undefined(const struct job *job, const char *symbol);

#endif
