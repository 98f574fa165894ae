// What a prebuilt's bytes and bridgecheck say of it on this host. A result of NULL means "no
// fault".
#ifndef PLAN_PREBUILT_INSPECT_H
#define PLAN_PREBUILT_INSPECT_H

#include "plan/facts.h"

// Why the file is no sound ELF file. Call this first: the other functions open the file.
const char *inspect_damage(struct arena *arena, const struct facts *facts, const char *library);
// The build record inside the file, or NULL if it has none.
const char *inspect_record(struct arena *arena, const char *library);
// Describes a file that has no build record, such as a pybind11 bridge. Never NULL.
const char *inspect_foreign_bridge(struct arena *arena, const struct facts *facts,
                                   const char *library);
// Why the library, or the module if it is not NULL, would fail the install's gate here. Adds the
// files that the answer depends on to `watched`.
const char *inspect_loading(struct arena *arena, const struct facts *facts, const char *library,
                            const char *module, struct strings *watched);

#endif
