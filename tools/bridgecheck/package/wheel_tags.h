// Whether pip would take a wheel for an interpreter. That interpreter's own pip is asked.
#ifndef PACKAGE_WHEEL_TAGS_H
#define PACKAGE_WHEEL_TAGS_H

#include "judge/report.h"
#include "package/package.h"
#include "resolve/system.h"

// Does nothing if the system has no interpreter.
void wheel_tags_check(struct report *report, const struct system *system,
                      const struct installables *packages);

#endif
