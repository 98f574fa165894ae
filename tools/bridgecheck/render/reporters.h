// A whole report in the formats that CI systems read.
#ifndef RENDER_REPORTERS_H
#define RENDER_REPORTERS_H

#include "common/json.h"
#include "judge/report.h"

// SARIF 2.1.0: a result for each finding, and a rule for each CODE/CAUSE.
void sarif_write(struct json *json, const struct report *report);

// JUnit XML as Ant and Jenkins define it: a test case for each file.
void junit_write(FILE *out, const struct report *report);

#endif
