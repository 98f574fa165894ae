// What a probe asks of the rest of the checker. cli/configure.c answers as the commands do.
#ifndef PROBE_INSPECTOR_H
#define PROBE_INSPECTOR_H

#include "judge/probe.h"
#include "judge/report.h"
#include "resolve/closure.h"

struct load_question {
    const char *library;
    const char *sysroot; // "" for this system
    struct strings folders, provided, preloads;
};

struct inspector {
    // The libraries of `probe FILE...`, with the bad files in the report.
    const struct report *(*open)(const struct strings *files, struct libraries *libraries);
    // The report of `verify`, and the closure of `deps`, which is NULL for a bad file.
    const struct report *(*verify)(const struct load_question *question,
                                   const struct closure **closure);
    // Each gives NULL if the command would refuse the call. This then says why.
    const char *(*refusal)(void);
};

#endif
