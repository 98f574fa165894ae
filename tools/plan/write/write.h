// Each function renders one file or message from a plan. None of them decides anything.
#ifndef PLAN_WRITE_H
#define PLAN_WRITE_H

#include "plan/facts.h"
#include "plan/prebuilt/prebuilt.h"

// All that a writer may speak of.
struct outcome {
    const struct facts *facts;
    struct plan plan;
    const char *record;        // the build record
    const char *profile_text;  // or ""
    const char *profile_retry; // what needs trying again, or NULL
};

// cmake.c: the variables that cmake/detail/planner.cmake lists.
void write_cmake_table(struct text *out, const struct table *table);
void write_cmake_plan(struct text *out, const struct outcome *outcome);
void write_cmake_prebuilt(struct text *out, const struct prebuilt_choice *choice);
void write_cmake_variable(struct text *out, const char *name, const char *value);

// tables.c: what the library and the trial read. bridge/core declares each.
void write_operator_table(struct text *out, const struct table *table);
void write_candidates(struct text *out, const struct outcome *outcome);
void write_profile_settings(struct text *out, const struct outcome *outcome);

// exports.c
void write_export_map(struct text *out, const struct table *table);
void write_manifest(struct text *out, const struct table *table);

// prototypes.c: those of one provider that are compiled, or with NULL, of all.
void write_prototypes(struct text *out, const struct outcome *outcome,
                      const struct table_provider *provider);

void write_report(struct text *out, const struct outcome *outcome);
void write_summary(struct text *out, const struct outcome *outcome);

// plain.c
// Control characters become spaces, but for those in `kept`.
const char *without_controls(struct arena *arena, const char *text, const char *kept);

#endif
