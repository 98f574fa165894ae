// The file in which CMake tells the planner what it found: records in the format of
// common/lines.h. A kind that is marked * may repeat.
//
//   table PATH                      prefix TEXT: how the variables that force a choice begin
// * setting VARIABLE VALUE          namespace TEXT: the vendor's, for the choice among reasons
// * usable ID LIBRARY MANGLED IN_HEADERS
// * unusable ID REASON CAUSE
// * memory PROVIDER cpu|cuda        in place of the table's
//   no-card REASON                  every call will be in host memory
// * unreachable PROVIDER REASON     it declines every call on a card
//   card-tier TIER|on               the last tier whose operators OFF_CARD lists
//   record TEXT                     the build record's first lines
//   PROVIDER-settings TEXT          what its code depends on, besides its sources
//   profile PATH, * profile-folder PATH, layout std|hnd, configuration-folder PATH
//   reuse RECORD                    a prebuilt's build record; its routes replace ours
//   preamble TEXT, language C|CXX   for a header of prototypes
// * report KEY string|bool|list VALUE... (true is 1)   for the report; dots in a key nest it
// * above TEXT, * below TEXT, * last TEXT, untried TEXT   for the summary
//   version TEXT, build-folder PATH, generated FOLDER, report-file PATH, header-file PATH
//
// To judge a prebuilt:
//
//   prebuilt PATH                   a library, or a folder to look in
//   library-folder PATH             where this build writes its own library
//   checker PATH                    bridgecheck
//   manifest PATH, legacy-manifest PATH   the exports of this bridge, and of the pybind11 ones
// * run-path FOLDER                 where this host has the SDK and torch
// * provided GLOB, sysroot PATH, python PATH, needs-python 1, load 1   as for bridge_verify()
//   passes-folder PATH              for what has verified already
#ifndef PLAN_FACTS_H
#define PLAN_FACTS_H

#include "common/lines.h"
#include "plan/core/plan.h"

struct facts {
    struct records records;
    struct table table;
    struct plan_input input;
    const struct table_tier *card_tier; // or NULL
    const char **memories;              // by provider's rank
    const char **unreachable;           // likewise; NULL for most
};

// Reads the table too. Returns an error, or NULL.
const char *facts_read(struct arena *arena, const char *path, struct facts *facts);
// An error if a candidate that needs a probe has no answer.
const char *facts_check_answers(struct arena *arena, const struct facts *facts);
// The value, or "" if it is absent.
const char *facts_text(const struct facts *facts, const char *kind);

#endif
