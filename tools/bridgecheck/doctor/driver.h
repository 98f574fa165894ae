// Whether the host's driver is here, and is new enough for the SDK.
#ifndef DOCTOR_DRIVER_H
#define DOCTOR_DRIVER_H

#include "doctor/cards.h"

// Warns of an SDK that is newer than the driver. Returns the parts of the driver that are missing,
// and adds a note for each.
struct strings driver_check(struct report *report, struct store *store, const struct sdk *sdk,
                            const struct cards *cards);

// How to get this library or program if it comes with the driver; else NULL.
const char *driver_advice(struct arena *arena, const char *name);

#endif
