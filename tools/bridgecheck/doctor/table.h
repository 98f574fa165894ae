// bridge/candidates.txt, whose head describes the format.
#ifndef DOCTOR_TABLE_H
#define DOCTOR_TABLE_H

#include "common/text.h"

struct table_row {
    const char *op, *provider;
    const char *function, *signature; // NULL but for a vendor's function
    bool unproven, partial;
    // What the host makes of it: a reason why it cannot be used, or else where it is.
    const char *reason, *cause;
    const char *mangled, *library;
};

struct table {
    struct strings ops;
    struct strings pair; // the operators that must come from one provider
    struct {
        LIST_OF(struct table_row);
    } rows;
};

struct table table_read(struct arena *arena);

#endif
