// Tells from a mangled name alone that its demangled form cannot hold any of some texts.
//
// Each run of letters in a demangled name is copied from the mangled one, or is one of the
// demangler's own words. So a text with a run that is part of no such word can only match names
// that hold that run, and the other names need not be demangled.
#ifndef NAMES_SIEVE_H
#define NAMES_SIEVE_H

#include "common/text.h"

// NULL if some text gives no such run. Case is ignored.
const struct sieve *sieve_build(struct arena *arena, const struct strings *texts);
// False only if no text can match. A NULL sieve passes every name.
bool sieve_passes(const struct sieve *sieve, const char *name);

#endif
