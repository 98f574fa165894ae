// A survey, for people and for programs. Neither writes the findings.
#ifndef DOCTOR_SHOW_H
#define DOCTOR_SHOW_H

#include "doctor/survey.h"
#include "render/output.h"

void show_text(struct arena *arena, const struct output *output, const struct survey *survey);
// JSON, or a `fact <dotted key> <value>` line for each value that the JSON would hold.
void show_data(struct arena *arena, struct output *output, const struct survey *survey);

#endif
