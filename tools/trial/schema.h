// The start of each JSON document that the trial prints.
#ifndef TRIAL_SCHEMA_H
#define TRIAL_SCHEMA_H

#include "common/json.h"

// Opens the top object on stdout, and writes the schema's version. The caller ends the object.
static inline struct json schema_begin_document(void) {
    struct json json = {.out = stdout};
    json_begin_object(&json, NULL);
    json_integer(&json, "schema", 1);
    return json;
}

#endif
