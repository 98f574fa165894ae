/* The per-thread message behind ixb_last_error, and the library's log. */
#ifndef IXB_ERROR_H
#define IXB_ERROR_H

#include "core/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Stores "<subject>: <message>" for this thread and returns `status`. */
ixb_status error_set(ixb_status status, const char *subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails a call, with its operator as the subject. */
#define call_fail(call, status, ...) error_set(status, ixb_operator_name((call)->op), __VA_ARGS__)

struct error_text {
    char text[2048];
};

/* For work of the library's own, whose failures must not replace the caller's last error. */
struct error_text error_save(void);
void error_restore(const struct error_text *saved);

/* Writes "ixbridge: <message>" to standard error as one line, without control characters. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#ifdef __cplusplus
}
#endif

#endif
