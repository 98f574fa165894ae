// Each command's whole answer, in the output's format.
#ifndef RENDER_ANSWERS_H
#define RENDER_ANSWERS_H

#include "judge/difference.h"
#include "judge/listing.h"
#include "judge/probe.h"
#include "judge/requirements.h"
#include "render/output.h"
#include "resolve/closure.h"
#include "snapshot/mirror.h"

struct listed_file {
    const char *path;
    struct listing listing;
};

void render_verify(struct output *output, const struct report *report);
void render_symbols(struct output *output, const struct report *report, bool ok,
                    const struct listed_file *files, size_t count);
void render_probes(struct output *output, const struct report *report, bool ok,
                   const struct probe *probes, size_t count);
// The closure is NULL if the file is bad.
void render_deps(struct output *output, const struct report *report, const char *path,
                 const struct closure *closure, bool as_tree);
void render_requirements(struct output *output, const struct report *report,
                         const struct requirements *requirements);
void render_snapshot(struct output *output, const struct report *report,
                     const struct mirror *mirror, const char *python);
void render_difference(struct output *output, const struct report *report, bool ok,
                       const struct difference *difference);

#endif
