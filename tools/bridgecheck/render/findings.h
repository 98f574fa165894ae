// Findings as text for people.
#ifndef RENDER_FINDINGS_H
#define RENDER_FINDINGS_H

#include "render/output.h"

// One entry for one cause, however many files have it. Unless the output wants all, only the first
// few are shown in full, and the rest are counted by kind.
void findings_write(const struct output *output, const struct report *report);

#endif
