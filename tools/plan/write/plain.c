#include "plan/write/write.h"

const char *without_controls(struct arena *arena, const char *text, const char *kept) {
    char *plain = arena_string(arena, text);
    for (char *at = plain; *at; at++)
        if (((unsigned char)*at < ' ' || *at == '\x7f') && !strchr(kept, *at))
            *at = ' ';
    return plain;
}
