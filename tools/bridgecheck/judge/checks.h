// The checks of `verify`, one a file. verify.c runs them in this order.
#ifndef JUDGE_CHECKS_H
#define JUDGE_CHECKS_H

#include "judge/verify.h"
#include "resolve/binding.h"

// The unbound references of a closure, sorted by what they mean.
struct triage {
    struct references undefined; // errors
    struct references blocked;   // a missing or bad library may well define them
    struct references provided;  // assumed to come from a --provided library
    struct references python;    // assumed to come from the interpreter
};

struct triage triage_references(const struct closure *closure, const struct binding *binding);

void check_libraries(struct report *report, const struct closure *closure,
                     const struct references *blocked);
void check_versions(struct report *report, const struct closure *closure,
                    const struct binding *binding);
void check_symbols(struct report *report, const struct closure *closure,
                   const struct binding *binding, const struct references *undefined);
void check_assumptions(struct report *report, const struct closure *closure,
                       const struct triage *triage);
void check_tls(struct report *report, const struct closure *closure, const struct binding *binding);
void check_module(struct report *report, const struct closure *closure, bool must_be_module);
void check_run_paths(struct report *report, const struct closure *closure,
                     const struct strings *forbidden_folders);
void check_flags(struct report *report, const struct closure *closure);
void check_program(struct report *report, const struct closure *closure);
// Returns the architectures that the file has code for.
struct strings check_device(struct report *report, struct library file,
                            const struct strings *wanted);

// The next two return "passed", "failed" or "skipped".
const char *check_load(struct report *report, const struct closure *closure,
                       const struct demands *demands, const struct triage *triage);
// On a pass, `present` gets those of the manifest's python: names that the module has.
const char *check_import(struct report *report, const struct closure *closure,
                         const struct demands *demands, struct map *present);
// `attributes` is NULL unless the module was imported. Returns the tier reached, or NULL.
const char *check_exports(struct report *report, struct library file, const struct demands *demands,
                          const struct map *attributes);

#endif
