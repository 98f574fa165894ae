// Whether pip would take a wheel for an interpreter, going by the tags in its name.
#ifndef PACKAGE_WHEEL_TAGS_H
#define PACKAGE_WHEEL_TAGS_H

#include "judge/report.h"
#include "resolve/python.h"

void wheel_tags_check(struct report *report, const char *wheel, const struct interpreter *python);

#endif
