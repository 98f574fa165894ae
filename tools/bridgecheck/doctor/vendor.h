// What ixformer's libraries say of themselves, as cmake/FindIxformer.cmake judges them.
#ifndef DOCTOR_VENDOR_H
#define DOCTOR_VENDOR_H

#include "doctor/python.h"
#include "judge/report.h"

struct vendor_library {
    const char *path;
    long long size;
    size_t exports;
    const char *defect; // why it cannot be read, or NULL
};

struct vendor {
    struct {
        LIST_OF(struct vendor_library);
    } libraries;
    const char *reason; // why it counts as not found, or NULL
    // The rest is set once an API is known.
    const char *api, *api_namespace, *abi;
    struct libraries linked; // those that export the API
    struct strings exports;  // every function of the API, demangled
    bool needs_python;
    struct strings runtime_dirs;
    const char *load_problem; // why the linked libraries would not load, or NULL
};

// Parts that disagree go into the report as warnings.
struct vendor vendor_read(struct report *report, struct store *store, const struct sdk *sdk,
                          const struct python *python);
// Whether this is one of the libraries that export the API.
bool vendor_links(const struct vendor *vendor, const char *path);
// "1" or "0" for a demangled name that takes a std::string; else NULL.
const char *vendor_string_abi(const char *demangled);

#endif
