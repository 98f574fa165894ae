// Prints results, as text or as JSON.
#ifndef TRIAL_SHOW_SHOW_H
#define TRIAL_SHOW_SHOW_H

#include "common/json.h"
#include "common/terminal.h"
#include "judge/trial.h"

// Such as "12.3 us".
const char *format_seconds(struct arena *arena, double seconds);
// `width` characters, of which `fraction` are filled; at least one, unless it is 0.
const char *format_bar(struct arena *arena, double fraction, int width);

// One line on standard error, which a terminal overwrites. NULL clears it.
void show_progress(size_t done, size_t total, const char *doing);

void show_heading(const struct trial *trial);
void show_operator(const struct trial *trial, enum operator_id op);
void show_times(const struct trial *trial, enum operator_id op, int case_index, int name_width);
// `saved` is the profile's path, or NULL.
void show_summary(const struct trial *trial, const char *saved);
void show_json(const struct trial *trial, const char *saved, bool ok, const char *error);

void show_clocks(const struct trial *trial);
void show_clocks_json(const struct trial *trial);
// The members median, lower_quartile, upper_quartile, least and most.
void json_spread(struct json *json, const struct spread *spread);

#endif
