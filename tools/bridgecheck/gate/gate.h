// What bridge_verify() runs after a link and before an install. Each step runs the checker's public
// commands, and gives an exit status. The settings are words of the form NAME=VALUE; a name that
// repeats is a list.
//
//   MANIFEST, TIER, PYTHON, HOST, SYSROOT, LOAD, IMPORT, ARCH, PROVIDED, PRELOAD,
//   LIBRARY_DIRECTORIES, OPTIONS    the arguments of bridge_verify()
//   file, build_tree                what is verified, and the top build folder
//   why_not_run                     set if LOAD and IMPORT must be skipped
//
// For a staged file also:
//
//   prefix, destdir, home           the install's prefix and DESTDIR, and the file's final folder
//   run_path                        the entries of its final run path
//   stages                          the folders that hold this install's files so far
//   forbidden                       where no run path may lead, besides the build folder
#ifndef GATE_GATE_H
#define GATE_GATE_H

#include "common/text.h"

// bridgecheck --gate STEP SETTING...
// It is private to the CMake modules, and changes with each release.
#define GATE_WORD "--gate"

// Takes the whole command line, and gives the exit status.
int gate_main(int argc, char **argv);

struct gate {
    struct arena *arena;
    const char *checker; // this program
    struct strings settings;
};

int gate_verify_built(const struct gate *gate);
int gate_verify_staged(const struct gate *gate);
// Shows again the faults of a file that failed after its link, as far as they show without a load.
int gate_explain_rejected(const struct gate *gate);
// Prints the libraries that the file loads, as a CMake list.
int gate_list_loaded(const struct gate *gate);

// options.c

// The first value of a setting, or NULL.
const char *gate_setting(const struct gate *gate, const char *name);
// The options that say where libraries are found, which `deps` and `verify` share.
struct strings gate_search_options(const struct gate *gate);
// Those, and what the file must meet. Without `may_run`, none of them loads the file.
struct strings gate_verify_options(const struct gate *gate, bool may_run);
// Appends the options that judge a staged file as it will be once installed.
void gate_add_install_options(const struct gate *gate, struct strings *options);

#endif
