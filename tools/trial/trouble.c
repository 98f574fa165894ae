#include "trouble.h"

#include "common/terminal.h"
#include "schema.h"

#include <stdlib.h>

static bool json_is_owed;

void trouble_owes_json(bool owed) {
    json_is_owed = owed;
}

static void print_trouble_json(const char *message) {
    struct json json = schema_begin_document();
    json_bool(&json, "ok", false);
    json_string(&json, "error", message);
    json_end_object(&json);
}

void give_up(const char *format, ...) {
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    struct terminal terminal = terminal_open(stderr);
    terminal_printf(&terminal, STYLE_PLAIN, "ixbridge-trial: %s\n", message);
    if (json_is_owed)
        print_trouble_json(message);
    arena_release(&arena);
    exit(EXIT_TROUBLE);
}
