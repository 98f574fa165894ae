// Does a file export what it must, and will it load?
#ifndef JUDGE_VERIFY_H
#define JUDGE_VERIFY_H

#include "judge/floors.h"
#include "judge/report.h"
#include "names/manifest.h"
#include "resolve/system.h"

struct demands {
    const struct manifest *manifest; // never NULL; it may be empty
    size_t tier;                     // the number of the tier that must be reached
    struct strings architectures;
    struct strings forbidden_folders; // for the run path
    struct ceilings ceilings;
    bool load, import;
    const char *load_helper; // the program that --load runs; see child_load.h
    double seconds;          // for each child; 0 for the default
};

// Adds the file's result and its findings to the report.
void verify_file(struct report *report, struct system *system, const struct demands *demands,
                 struct library file);
// Reports what was asked for and applied to no file. Call it after the last one.
void verify_finish(struct report *report, const struct demands *demands);

#endif
