// What may go wrong on this host, although a bridge can be built.
#ifndef DOCTOR_WARNING_H
#define DOCTOR_WARNING_H

#include "judge/report.h"

static inline void doctor_warn(struct report *report, const char *code, const char *cause,
                               const char *message, const char *hint) {
    report_add(report, &(struct finding){.severity = SEVERITY_WARNING,
                                         .code = code,
                                         .cause = cause,
                                         .message = message,
                                         .hint = hint});
}

#endif
