#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MESSAGE_SIZE = sizeof(struct error_text)
};

static _Thread_local struct error_text last_error;

/* Messages quote callers' text and vendors' exceptions, and end up on terminals. */
static void format_plain(char *text, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void format_plain(char *text, size_t size, const char *format, va_list arguments) {
    vsnprintf(text, size, format, arguments);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || *text == 0x7f)
            *text = ' ';
}

ixb_status error_set(ixb_status status, const char *subject, const char *format, ...) {
    /* An argument may be last_error itself. */
    char message[MESSAGE_SIZE - 64];
    va_list arguments;
    va_start(arguments, format);
    format_plain(message, sizeof message, format, arguments);
    va_end(arguments);
    snprintf(last_error.text, sizeof last_error.text, "%.60s: %s", subject, message);
    return status;
}

struct error_text error_save(void) {
    return last_error;
}

void error_restore(const struct error_text *saved) {
    last_error = *saved;
}

void log_line(const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_plain(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "ixbridge: %s\n", message);
}

const char *ixb_last_error(void) {
    return last_error.text;
}

const char *ixb_status_name(ixb_status status) {
    switch (status) {
    case IXB_OK:
        return "ok";
    case IXB_INVALID_ARGUMENT:
        return "invalid argument";
    case IXB_INVALID_TYPE:
        return "invalid type";
    case IXB_OUT_OF_RANGE:
        return "index out of range";
    case IXB_UNSUPPORTED:
        return "unsupported";
    case IXB_STRICT:
        return "refused by IXBRIDGE_STRICT";
    case IXB_OUT_OF_MEMORY:
        return "out of memory";
    case IXB_PROVIDER_FAILED:
        return "provider failed";
    }
    return "unknown status";
}
