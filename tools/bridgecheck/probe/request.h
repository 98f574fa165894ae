// What a CMake command hands to the checker; cmake/detail/probe/ask.cmake writes it.
//
// A field is "<name> <length>:<bytes>\n", so that a value may hold any text with no escapes.
#ifndef PROBE_REQUEST_H
#define PROBE_REQUEST_H

#include "common/map.h"
#include "common/text.h"

struct request {
    struct arena *arena;
    struct map fields; // from a name to its values, as a struct strings
};

// False if the text is not a whole request.
bool request_parse(struct arena *arena, const char *text, struct request *request);
// The field's values, in their order.
struct strings request_values(const struct request *request, const char *name);
// The last value; "" if there is none.
const char *request_value(const struct request *request, const char *name);
// The last value, as a CMake list without its empty items.
struct strings request_list(const struct request *request, const char *name);
// Splits at each semicolon that is outside square brackets, as CMake does.
struct strings request_split_list(struct arena *arena, const char *list);

#endif
