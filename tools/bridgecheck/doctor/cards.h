// The cards, and the architectures to build for, as cmake/detail/find/corex_arch.cmake has them.
#ifndef DOCTOR_CARDS_H
#define DOCTOR_CARDS_H

#include "doctor/sdk.h"
#include "judge/report.h"

struct cards {
    struct strings names;
    const char *driver_version; // NULL if ixsmi did not tell
    const char *why_none;       // why there are no names
    const char *missing_part;   // ixsmi, or a library that it could not load; else NULL
    struct strings architectures;
    const char *reason; // why there is no architecture
};

struct cards cards_find(struct report *report, const struct doctor_request *request,
                        const struct sdk *sdk);

#endif
