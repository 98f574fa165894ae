#include "probe/request.h"

#include <ctype.h>
#include <stdlib.h>

bool request_parse(struct arena *arena, const char *text, struct request *request) {
    *request = (struct request){.arena = arena};
    while (*text) {
        const char *space = strchr(text, ' ');
        if (!space || !isdigit((unsigned char)space[1]))
            return false;
        char *colon = NULL;
        size_t length = strtoul(space + 1, &colon, 10);
        const char *value = colon + 1;
        if (*colon != ':' || strnlen(value, length) < length || value[length] != '\n')
            return false;
        const char *name = arena_copy(arena, text, (size_t)(space - text));
        strings_add(arena,
                    map_add(arena, &request->fields, name, ARENA_NEW(arena, struct strings, 1)),
                    arena_copy(arena, value, length));
        text = value + length + 1;
    }
    return true;
}

struct strings request_values(const struct request *request, const char *name) {
    const struct strings *values = map_get(&request->fields, name);
    return values ? *values : (struct strings){0};
}

const char *request_value(const struct request *request, const char *name) {
    struct strings values = request_values(request, name);
    return values.count ? values.items[values.count - 1] : "";
}

struct strings request_list(const struct request *request, const char *name) {
    return request_split_list(request->arena, request_value(request, name));
}

struct strings request_split_list(struct arena *arena, const char *list) {
    // cmake_parse_arguments() escapes the semicolons of a list that was given in quotes.
    list = string_replace(arena, list, "\\;", ";");
    struct strings items = {0};
    int depth = 0;
    for (const char *start = list, *at = list;; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at && (*at != ';' || depth))
            continue;
        if (at > start)
            strings_add(arena, &items, arena_copy(arena, start, (size_t)(at - start)));
        if (!*at)
            return items;
        start = at + 1;
    }
}
