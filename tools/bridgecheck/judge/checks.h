// The checks of `verify`, one a file. verify.c runs them in this order.
#ifndef JUDGE_CHECKS_H
#define JUDGE_CHECKS_H

#include "judge/explain.h"
#include "judge/verify.h"

// The unbound references of a closure, sorted by what they mean.
struct triage {
    struct references undefined; // errors
    struct map blocked;          // from a missing or bad library to the references it may define
    struct references provided;  // assumed to come from a --provided library
    struct references python;    // assumed to come from the interpreter
};

struct triage triage_references(const struct closure *closure, const struct binding *binding);

// Marks the undefined symbols that are its evidence.
void check_torch(struct report *report, const struct closure *closure, struct misses *misses);
void check_libraries(struct report *report, const struct closure *closure,
                     const struct map *blocked);
void check_versions(struct report *report, const struct closure *closure,
                    const struct binding *binding);
void check_symbols(struct report *report, const struct closure *closure,
                   const struct binding *binding, const struct misses *misses);
void check_assumptions(struct report *report, const struct closure *closure,
                       const struct triage *triage);
void check_tls(struct report *report, const struct closure *closure, const struct binding *binding);
void check_ifuncs(struct report *report, const struct closure *closure,
                  const struct references *indirect);
void check_module(struct report *report, const struct closure *closure, bool imported);
void check_run_paths(struct report *report, const struct closure *closure,
                     const struct strings *forbidden_folders);
void check_flags(struct report *report, const struct closure *closure);
void check_program(struct report *report, const struct closure *closure,
                   const struct references *pinned);
void check_runtimes(struct report *report, const struct closure *closure);
void check_interposition(struct report *report, const struct closure *closure,
                         const struct references *diverted);
void check_manylinux(struct report *report, const struct closure *closure);
void check_leftovers(struct report *report, const struct closure *closure);
// The result gets the architectures that the file has code for.
void check_device(struct report *report, struct library file, const struct strings *wanted,
                  struct file_result *result);

// The next two return "passed", "failed" or "skipped". An import that works only by path, as Python
// would take another file, is "shadowed".
const char *check_load(struct report *report, const struct closure *closure,
                       const struct demands *demands, const struct triage *triage);
// `present` gets those of the manifest's python: names that the module has.
const char *check_import(struct report *report, const struct closure *closure,
                         const struct demands *demands, struct map *present);
// `attributes` is NULL unless the module was imported. Returns the tier reached, or NULL.
const char *check_exports(struct report *report, struct library file, const struct demands *demands,
                          const struct map *attributes);

// These look at the whole run.
void check_any_device_code(struct report *report, const struct strings *wanted);
void check_any_loaded(struct report *report, const struct demands *demands);
void note_ignored_symbols(struct report *report);

// What module.c shares with the import.
// Whether the target is no module, and registers operators with torch as it loads.
bool is_operator_library(const struct closure *closure);
void report_shadowed_module(struct report *report, const struct closure *closure,
                            const char *winner);

#endif
