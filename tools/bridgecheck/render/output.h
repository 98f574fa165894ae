// Where a command's answer goes, and in which form.
#ifndef RENDER_OUTPUT_H
#define RENDER_OUTPUT_H

#include "common/json.h"
#include "common/terminal.h"
#include "judge/report.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_LINES,
    FORMAT_SARIF, // this and the next are only for verify
    FORMAT_JUNIT
};

struct output {
    enum format format;
    bool all;   // in text, do not shorten long groups
    bool quiet; // in text, only what fails
    struct terminal terminal;
    struct json json;
};

struct output output_open(FILE *out, enum format format);
// An answer is output_begin, the command's own records, then output_end.
void output_begin(struct output *output, bool ok);
// Writes the report's findings, and closes the answer.
void output_end(struct output *output, const struct report *report);
void output_strings(struct output *output, const char *key, const struct strings *strings);

#endif
