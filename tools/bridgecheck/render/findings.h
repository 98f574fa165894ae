// Findings as text for people.
#ifndef RENDER_FINDINGS_H
#define RENDER_FINDINGS_H

#include "common/terminal.h"
#include "judge/report.h"

// Errors first. Findings of one cause and library form a group, of which only the first few are
// shown unless `all` is set.
void findings_write(const struct terminal *terminal, const struct report *report, bool all);

#endif
