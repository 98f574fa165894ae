// What a snapshot records of its host besides the files: the loader's variables, the processor,
// the page size, and the folders that anyone may write to.
#ifndef RESOLVE_HOST_RECORD_H
#define RESOLVE_HOST_RECORD_H

#include "resolve/processor.h"
#include "resolve/system.h"

// Within the snapshot. It is written last, so a snapshot that was cut short has none.
#define HOST_RECORD_FOLDER "/.bridgecheck"
#define HOST_RECORD_FILE HOST_RECORD_FOLDER "/host"

void host_record_write(FILE *out, const struct system *system, const struct strings *writable);
// Sets store->snapshot if the sysroot is a snapshot. Returns NULL, or what is wrong.
const char *host_record_read(struct store *store);

// The rest need a snapshot. A variable that was not set is NULL.
const char *host_record_variable(const struct store *store, const char *name);
// Leaves both as they are if the host is of another machine.
void host_record_processor(const struct store *store, struct machine machine,
                           struct processor *processor, uint64_t *page_size);
bool host_record_is_writable(const struct store *store, const char *folder);

#endif
