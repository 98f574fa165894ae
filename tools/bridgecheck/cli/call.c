// The options of one run, and its refusal.
#include "cli/command.h"

struct strings call_values(const struct call *call, const char *option) {
    const struct strings *values = map_get(&call->options, option);
    return values ? *values : (struct strings){0};
}

const char *call_value(const struct call *call, const char *option) {
    struct strings values = call_values(call, option);
    return values.count ? values.items[values.count - 1] : NULL;
}

void call_add_value(struct call *call, const char *option, const char *value) {
    struct strings *values =
        map_add(call->arena, &call->options, option, ARENA_NEW(call->arena, struct strings, 1));
    strings_add(call->arena, values, value);
}

static void write_refusal(struct call *call, const char *cause, const char *message) {
    if (call->refusal) {
        *call->refusal = message;
        return;
    }
    const char *hint =
        arena_printf(call->arena, "see `bridgecheck %s%s--help`",
                     call->command ? call->command->name : "", call->command ? " " : "");
    struct terminal errors = terminal_open(stderr);
    call_progress(0, NULL);
    terminal_printf(&errors, STYLE_PLAIN, "bridgecheck: %s\n", message);
    if (string_equal(cause, "arguments"))
        terminal_printf(&errors, STYLE_PLAIN, "%s\n", hint);
    if (call->output.format == FORMAT_TEXT)
        return;
    struct report refusal = {.arena = call->arena};
    report_add(&refusal, &(struct finding){
                             .code = "usage", .cause = cause, .message = message, .hint = hint});
    output_begin(&call->output, false);
    if (call->output.format == FORMAT_JSON)
        output_strings(&call->output, "files", &(struct strings){0});
    output_end(&call->output, &refusal);
}

enum status call_refuse(struct call *call, const char *cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_refusal(call, cause, arena_vprintf(call->arena, format, arguments));
    va_end(arguments);
    return STATUS_USAGE;
}

bool call_reject(struct call *call, const char *cause, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_refusal(call, cause, arena_vprintf(call->arena, format, arguments));
    va_end(arguments);
    return false;
}
