// Findings: what is wrong, where, why, and what to do.
#ifndef JUDGE_REPORT_H
#define JUDGE_REPORT_H

#include "common/map.h"
#include "judge/baseline.h"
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
    bool binding;                 // no policy or baseline excuses it

    // Set by report_add.
    enum severity own_severity; // before the policy and the baseline
    struct map by_symbol, by_evidence;
    struct file_ids file_ids;
    struct strings met_by; // the ids of the checked files that have it
    const char *id;        // see identity_of_finding; NULL unless the report has a root
    bool ignored, known;   // by the policy, or by the baseline. Either makes it a note.
};

struct finding_numbers {
    LIST_OF(size_t);
};

struct file_result {
    const char *path;
    const char *tier; // the highest that it reaches, or NULL
    bool ok, has_device_code;
    size_t libraries, bound, assumed;
    struct strings architectures;
    const char *torch;               // the package that was taken as imported first, or NULL
    const char *load, *import;       // as checks.h says; NULL if not asked for
    struct finding_numbers findings; // its own and its libraries'
};

// Starts as {.arena = ...}.
struct report {
    struct arena *arena;
    struct store *store; // may be NULL; it names the files of packages
    bool strict;         // warnings fail too
    struct policy policy;
    const char *root;                // the folder that ids start from, or NULL; it needs a store
    struct file_ids checking;        // of the file that is being verified; else NULLs
    const struct baseline *baseline; // may be NULL; it needs a root
    struct {
        LIST_OF(struct finding);
    } findings;
    struct {
        LIST_OF(struct file_result);
    } files;
    size_t failures; // counts repeated findings too
    size_t passed_over, excluded;
    size_t unchecked;              // symbols, for want of a library whose finding is ignored
    struct finding_numbers latest; // all that was added since this was emptied, repeats too
    struct map seen;
};

// Applies the policy and the baseline, and copies the finding and its strings. One that repeats an
// earlier one is dropped.
void report_add(struct report *report, const struct finding *finding);
// A bad-file finding. `symbols` are those that could not be checked for want of this file.
void report_defect(struct report *report, enum severity severity, struct library library,
                   struct strings symbols);
// NULLs if the report has no root.
struct file_ids report_file_ids(const struct report *report, const char *path);
bool report_fails_on(const struct report *report, const struct finding *finding);

const char *report_severity_name(enum severity severity);

#endif
