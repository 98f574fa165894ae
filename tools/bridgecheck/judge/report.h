// Findings: what is wrong, where, why, and what to do.
#ifndef JUDGE_REPORT_H
#define JUDGE_REPORT_H

#include "common/map.h"
#include "judge/policy.h"
#include "read/store.h"

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_NOTE, // something was assumed or skipped
};

struct finding {
    enum severity severity;
    const char *code, *cause;
    const char *file;    // the file to blame
    const char *subject; // the symbol, entry, library or folder in question
    const char *message, *hint;

    // The rest is optional.
    const char *library;          // where the near miss is
    const char *wanted, *offered; // demangled
    const char *reason;           // the message without the names, for a group of such findings
    const char *root;             // the code of the file's finding that this one is evidence for
    struct strings evidence;      // other names or files that bear it out
    struct strings symbols;       // the undefined symbols that this one finding stands for
    struct strings searched;      // where a missing library was looked for
    bool ignored;                 // set by report_add, which then makes it a note
};

struct file_result {
    const char *path;
    const char *tier; // the highest that it reaches, or NULL
    bool ok;
    size_t libraries, bound, assumed;
    struct strings architectures;
    const char *torch;         // the package that was taken as imported first, or NULL
    const char *load, *import; // as checks.h says; NULL if not asked for
};

// Starts as {.arena = ...}.
struct report {
    struct arena *arena;
    bool strict; // warnings fail too
    struct policy policy;
    struct {
        LIST_OF(struct finding);
    } findings;
    struct {
        LIST_OF(struct file_result);
    } files;
    size_t failures; // counts repeated findings too
    size_t ignored, passed_over;
    struct map seen;
};

// Applies the policy, and copies the finding and its strings. One that repeats an earlier one is
// dropped.
void report_add(struct report *report, const struct finding *finding);
// A bad-file finding. `symbols` are those that could not be checked for want of this file.
void report_defect(struct report *report, enum severity severity, struct library library,
                   struct strings symbols);
const char *report_severity_name(enum severity severity);

#endif
