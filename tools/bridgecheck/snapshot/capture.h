// Takes a snapshot. The files are verified while the store notes each path that it is asked about,
// and those paths are copied. So the snapshot holds what the findings rest on, whatever that is.
#ifndef SNAPSHOT_CAPTURE_H
#define SNAPSHOT_CAPTURE_H

#include "read/scan.h"
#include "resolve/system.h"
#include "snapshot/mirror.h"

// `visits` are those of setting the system up, and `scanned` those of the scan.
// Returns the mirror, with its totals or its failure.
struct mirror capture_snapshot(struct system *system, const struct scan *scan,
                               struct visits *visits, const struct visits *scanned,
                               const char *root);

#endif
