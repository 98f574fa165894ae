// libstdc++'s demangler, kept from names that would hang or crash it.
#ifndef NAMES_DEMANGLE_H
#define NAMES_DEMANGLE_H

#include "common/text.h"

enum {
    DEMANGLE_MAX_NAME = 16 << 10,
    DEMANGLE_MAX_RESULT = 64 << 10
};

static inline bool demangle_applies(const char *name) {
    return name[0] == '_' && name[1] == 'Z';
}

// The readable form, or `name` itself if it is not mangled or cannot be demangled safely.
const char *demangle(struct arena *arena, const char *name);
// Why the demangler could not be loaded; NULL unless it was needed and could not.
const char *demangle_failure(void);

#endif
