#include "common/terminal.h"

#include "common/utf8.h"

#include <stdlib.h>
#include <unistd.h>

struct terminal terminal_open(FILE *out) {
    const char *refusal = getenv("NO_COLOR");
    bool refused = (refusal && *refusal) || string_equal(getenv("TERM"), "dumb");
    return (struct terminal){out, !refused && isatty(fileno(out))};
}

static void write_escaped(FILE *out, const char *string) {
    const char *plain = string;
    while (*string) {
        if (*string >= ' ' && *string <= '~') {
            string++;
            continue;
        }
        uint32_t character = 0;
        size_t length = utf8_decode(string, &character);
        if (length && !utf8_is_control(character)) {
            string += length;
            continue;
        }
        fwrite(plain, 1, (size_t)(string - plain), out);
        fprintf(out, "\\x%02x", (unsigned char)*string);
        plain = ++string;
    }
    fputs(plain, out);
}

void terminal_write(const struct terminal *terminal, enum style style, const char *string) {
    static const char *const codes[] = {"0", "1", "2", "1;31", "1;32", "1;33"};
    bool styled = terminal->colour && style != STYLE_PLAIN && *string;
    if (styled)
        fprintf(terminal->out, "\033[%sm", codes[style]);
    write_escaped(terminal->out, string);
    if (styled)
        fputs("\033[0m", terminal->out);
}

void terminal_printf(const struct terminal *terminal, enum style style, const char *format, ...) {
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    char *string = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    const char *newlines = format + strlen(format);
    while (newlines > format && newlines[-1] == '\n')
        newlines--;
    string[strlen(string) - strlen(newlines)] = '\0';
    terminal_write(terminal, style, string);
    fputs(newlines, terminal->out);
    arena_release(&arena);
}
