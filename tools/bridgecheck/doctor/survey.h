// All that doctor finds out about a host.
#ifndef DOCTOR_SURVEY_H
#define DOCTOR_SURVEY_H

#include "doctor/prospects.h"

struct survey {
    struct sdk sdk;
    struct cards cards;
    struct strings missing_driver; // its libraries and programs that were not found
    struct compilers compilers;
    struct python python;
    struct vendor vendor;
    struct prospects prospects;
    struct strings patterns;
    bool ok; // a bridge for the card can be built
    const char *conclusion;
};

// Warnings go into the report. `progress` is told of each step that runs a program.
struct survey survey_host(struct report *report, struct store *store,
                          const struct doctor_request *request, void (*progress)(const char *));

#endif
